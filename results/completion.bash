# SPDX-License-Identifier: GPL-2.0-or-later
# Bash completion for csroute and csroute-vboard. It asks the programs what they take.
# shellcheck shell=bash

# Offers those lines of its input that start with the word. No compgen -W, which would expand them.
_csroute_offer() {
	local line
	while IFS= read -r line; do
		[[ $line == "$1"* ]] && COMPREPLY+=("$line")
	done
	return 0
}

_csroute_first_words() {
	"$@" 2>/dev/null | awk '/^ *[a-z0-9][a-z0-9-]*([ @]|$)/ && !/^   / { sub(/@.*/, "", $1); print $1 }'
}

_csroute_options() {
	"$@" --help 2>/dev/null | sed -nE 's/^  (-([^ ]| [^ ])*).*/\1/p' | grep -oE -- '(^| )--?[a-z][a-z-]*' | tr -d ' '
	echo --help
}

# The line of the help that describes an option with a value.
_csroute_value_help() {
	"${@:2}" --help 2>/dev/null | grep -E -- "^  (-[a-z], )?$1 [A-Za-z]"
}

_csroute() {
	local program=$1 word=$2 previous=$3 command=${COMP_WORDS[1]} described
	COMPREPLY=()
	if ((COMP_CWORD == 1)); then
		_csroute_offer "$word" < <("$program" --help | awk '/^  / { print $1 } END { print "--help\n--version" }')
	elif [[ " ${COMP_WORDS[*]:0:COMP_CWORD} " == *" -- "* ]]; then
		return 0
	elif [[ $previous == -* ]] && described=$(_csroute_value_help "$previous" "$program" "$command"); then
		case $previous in
		--format) _csroute_offer "$word" < <(sed -E 's/.*FORMAT +//; s/\([^)]*\)|,| or / /g' <<<"$described" | xargs -n 1) ;;
		--sink | --exclude) _csroute_offer "$word" < <(ls /sys/bus/coresight/devices 2>/dev/null) ;;
		esac
	elif [[ $word == -* ]]; then
		_csroute_offer "$word" < <(_csroute_options "$program" "$command")
	elif [[ $command == run ]]; then
		_csroute_offer "$word" < <(_csroute_first_words "$program" list)
	fi
}

_csroute_vboard() {
	local program=$1 word=$2 previous=$3
	COMPREPLY=()
	[[ " ${COMP_WORDS[*]:0:COMP_CWORD} " != *" -- "* ]] || return 0
	case $previous in
	--board | --hardware) _csroute_offer "$word" < <(_csroute_first_words "$program" --list-boards) ;;
	--fault) _csroute_offer "$word" < <(_csroute_first_words "$program" --list-faults | sed 's/$/@/') ;;
	--kernel) _csroute_offer "$word" <<<$'lts\nnew\nrt\ndebug\nnew-debug\n64k\n6.1\n5.10' ;;
	*) [[ $word != -* ]] || _csroute_offer "$word" < <(_csroute_options "$program") ;;
	esac
	[[ $previous != --fault ]] || compopt -o nospace 2>/dev/null || true
}

complete -o default -F _csroute csroute
complete -o default -F _csroute_vboard csroute-vboard
