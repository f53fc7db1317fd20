# SPDX-License-Identifier: GPL-2.0-or-later
# For bats files that need Linux in git: `load ../kernel_tree`.

export GIT_{AUTHOR,COMMITTER}_{NAME,EMAIL}=test

# kernel_tree: the path of a git tree of Debian's source of `new`, with the tag "base". It stays in build/, so that
# the cache's build of it serves the next run too.
kernel_tree() {
	local tree=$ROOT/build/linux-tree
	if ! git -C "$tree" rev-parse --quiet --verify refs/tags/base >/dev/null 2>&1; then
		mkdir -p "$tree"
		tar -xf "$("$ROOT/fixtures/vboard/fetch" source-new)/linux.tar.xz" -C "$tree" --strip-components=1
		git -C "$tree" init --quiet
		git -C "$tree" add --force --all
		git -C "$tree" -c gc.auto=0 commit --quiet -m "Debian's source"
		git -C "$tree" tag base
	fi
	echo "$tree"
}

# commit_edit TREE PARENT SUBJECT PATH SED-SCRIPT: prints a new commit, and leaves the tree's branch and files alone.
commit_edit() {
	local -x GIT_INDEX_FILE=$BATS_FILE_TMPDIR/index
	local blob
	blob=$(git -C "$1" show "$2:$4" | sed "$5" | git -C "$1" hash-object -w --stdin)
	[[ $blob != $(git -C "$1" rev-parse "$2:$4") ]] || { echo "'$5' does not change $4" >&2 && return 1; }
	git -C "$1" read-tree "$2"
	git -C "$1" update-index --cacheinfo "100644,$blob,$4"
	git -C "$1" commit-tree -p "$2" -m "$3" "$(git -C "$1" write-tree)"
}
