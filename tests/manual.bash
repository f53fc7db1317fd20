# SPDX-License-Identifier: GPL-2.0-or-later
# Runs the manual's examples. In a ```console block, "$ " begins a command, and each other line has to appear in the
# output, in order, with "..." for any text. An example that needs files of the reader's own is a plain block.

# Writes each block of the README and docs/ to a file in the current folder.
split_examples() {
	awk '/^```console/ { name = FILENAME; sub(/.*\//, "", name); file = name "-" FNR ".example"; next }
		/^```/ { file = "" } file { print >file }' "$ROOT"/README.md "$ROOT"/docs/*.md
}

# run_example COMMANDS: runs them in a folder of their own, once for all files. Sets files, status and output.
# shellcheck disable=SC2034
run_example() {
	files=$SHARED_BOOTS/example-$(md5sum <<<"$1" | cut -c -32)
	(
		flock 9
		[[ ! -e $files.status ]] || exit 0
		mkdir "$files" && cd "$files" && ln -s "$ROOT/fixtures" .
		code=0
		PATH=$ROOT/build/host:$PATH bash <<<"$1" >"$files.output" 2>&1 3>&- || code=$?
		echo $code >"$files.status"
	) 9>"$files.lock"
	status=$(<"$files.status") output=$(<"$files.output")
}

# try_example FILE
try_example() {
	local line pattern
	run_example "$(sed -n 's/^\$ //p' "$1")"
	exec 8< <(sed 's/ *$//' "$files.output")
	while IFS= read -r pattern; do
		pattern=$(sed 's/[][*?\\]/\\&/g; s/\(.\)\.\.\./\1*/g' <<<"$pattern")
		# shellcheck disable=SC2053 # it is a pattern
		while IFS= read -r -u 8 line; do [[ $line != $pattern ]] || continue 2; done
		printf '%s: no line like this, in its place: %s\n' "$1" "$pattern"
		cat "$files.output"
		return 1
	done < <(grep -vxE '\$ .*|\.\.\.|' "$1")
}
