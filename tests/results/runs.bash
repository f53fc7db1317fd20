# SPDX-License-Identifier: GPL-2.0-or-later
# Constructed runs, and the outside programs that read what we write.

# construct FILE FILTER: a run from the definitions in runs.jq.
construct() {
	jq -n -L "$ROOT/tests/results" "include \"runs\"; $2" >"$1"
}

# report FILE FORMAT: into FILE's name with FORMAT as its ending, whether the run passed or not.
report() {
	"$CSROUTE" report "$1" --format "$2" >"${1%.json}.$2" || [[ $? == [14] ]]
}

# conforms FORMAT FILE...: to results/schemas/FORMAT.schema.json.
conforms() {
	local schema=$ROOT/results/schemas/$1.schema.json file instances=()
	for file in "${@:2}"; do
		instances+=(--instance "$file")
	done
	/usr/bin/jsonschema --base-uri "file://$ROOT/results/schemas/" "${instances[@]}" \
		--error-format $'{error.json_path}: {error.message}\n' "$schema"
}

# xpath FILE EXPRESSION: fails unless FILE is well-formed XML, which our HTML also is.
xpath() {
	xmllint --huge --xpath "$2" "$1"
}

# Debian's own interpreter, since only that sees Debian's modules.
junit_parser() {
	/usr/bin/python3 -m junitparser "$@"
}

# lava_accepts job|testdef FILE
lava_accepts() {
	local module=lava_common.schemas
	[[ $1 == job ]] || module+=.test.testdef
	/usr/bin/python3 -c "import sys, yaml, $module; $module.validate(yaml.safe_load(sys.stdin))" <"$2"
}

# lava_script NAME=VALUE...: the definition as the script that LAVA makes of it, with its lava-test-case cut down.
lava_script() {
	local definition
	definition=$(/usr/bin/python3 -c 'import json, sys, yaml; json.dump(yaml.safe_load(sys.stdin), sys.stdout)' \
		<"$ROOT/results/ci/lava/csroute.yaml")
	jq -r '(.params | to_entries[] | "\(.key)=\(.value | @sh)"), $ARGS.positional[], "set -e", .run.steps[]' \
		--args "$@" <<<"$definition" |
		sed -E 's/^lava-test-case ([^ ]+) --result (.*)/echo "<LAVA_SIGNAL_TESTCASE TEST_CASE_ID=\1 RESULT=\2>"/'
}

# construct_each PREFIX FILTER: a file for each run that the filter gives, numbered from PREFIX00000.json.
construct_each() {
	jq -nc -L "$ROOT/tests/results" "include \"runs\"; $2" | split -l 1 -d -a 5 --additional-suffix .json - "$1"
}
