# SPDX-License-Identifier: GPL-2.0-or-later
# Talks to a program through two pipes, and keeps all that it says in the file `dialogue`.
# shellcheck disable=SC2034

dialogue_start() {
	mkfifo keys
	: >dialogue
	"$@" <keys >dialogue 2>&1 3>&- &
	partner=$! heard=0
	exec {keys}>keys
}

press() {
	printf %s "$1" >&"$keys"
}

say() {
	press "$1"$'\n'
}

# await TEXT: returns once that has come after the last thing awaited.
await() {
	local rest before
	for _ in $(seq 1800); do
		rest=$(tr -d '\0' <dialogue && echo .)
		rest=${rest:heard}
		before=${rest%%"$1"*}
		if [[ $before != "$rest" ]]; then
			heard=$((heard + ${#before} + ${#1}))
			return
		fi
		kill -0 "$partner" 2>/dev/null || break
		sleep 0.1
	done
	printf 'expected to hear: %s\nin: %s\n' "$1" "$(tail -c 2000 <<<"$rest")" >&2
	kill "$partner" 2>/dev/null
	return 1
}

# Ends the program's input, and sets `status`.
dialogue_end() {
	exec {keys}>&-
	status=0
	wait "$partner" || status=$?
}
