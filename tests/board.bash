# SPDX-License-Identifier: GPL-2.0-or-later
# For bats files that boot: `load ../common`, then `load ../board`. A boot takes seconds, so a file
# usually boots in setup_file, or takes part in a shared boot, and its tests read what came back.

# boot NAME LAUNCHER-ARGUMENT...: keeps the guest's files in $BATS_FILE_TMPDIR/NAME. Fails only if
# the name is taken, since the test would then judge the earlier boot's files.
boot() {
	local base=$BATS_FILE_TMPDIR/$1 code=0
	[[ ! -e $base.status ]] || {
		echo "an earlier boot of this file is named $1 too" >&2
		return 1
	}
	shift
	"$VBOARD" --timeout 300 -o "$base" "$@" >"$base.stdout" 2>"$base.stderr" 3>&- || code=$?
	echo "$code" >"$base.status"
}

# boot_script NAME LAUNCHER-ARGUMENT... <SCRIPT: the same, with the guest's sh running the script.
# In the script, `step STEP COMMAND...` keeps one command's output and status, for `recall NAME/STEP`.
boot_script() {
	# shellcheck disable=SC2016 # the guest expands these
	local step='step() { step=/out/$1; shift; "$@" >"$step.stdout" 2>"$step.stderr"; echo $? >"$step.status"; }'
	boot "$@" -- sh -c "$step"$'\n'"$(cat)"
}

# shared_boot NAME: carries out tests/board/shared/NAME.bash, once for all files, and lets this file recall NAME.
# A test that bats tries again gets a new boot.
shared_boot() {
	local folder=$SHARED_BOOTS/try${BATS_TEST_TRY_NUMBER:-1}
	mkdir -p "$folder"
	(
		flock 9
		# shellcheck source=/dev/null
		[[ -e $folder/$1.status ]] || BATS_FILE_TMPDIR=$folder source "$ROOT/tests/board/shared/$1.bash"
	) 9>"$folder/$1.lock"
	ln -sf "$folder/$1"{,.status,.stdout,.stderr} "$BATS_FILE_TMPDIR"
}

# sparing_opencsd BOARD: the path of a copy of that board which sends no return stack trace that OpenCSD misreads.
sparing_opencsd() {
	local tree=$BATS_FILE_TMPDIR/$1.dtb
	cp "${VBOARD%/*}/vboard/boards/$1.dtb" "$tree"
	fdtput "$tree" / csroute,spare-opencsd
	echo "$tree"
}

# recall NAME[/STEP]: sets status, output, lines and stderr as `run --separate-stderr` does, and `files`
# to the folder with that boot's files.
# shellcheck disable=SC2034
recall() {
	local base=$BATS_FILE_TMPDIR/$1
	files=$BATS_FILE_TMPDIR/${1%%/*}
	[[ -f $base.status ]] || {
		echo "$1 never ended; the boot said:"
		cat "$files.stdout" "$files.stderr"
		return 1
	} >&2
	status=$(<"$base.status") output=$(<"$base.stdout") stderr=$(<"$base.stderr")
	mapfile -t lines <"$base.stdout"
}

# recall_run NAME/STEP: the same for a `csroute run -o STEP`, with `files` set to that run's folder.
recall_run() {
	recall "$1" && files=$BATS_FILE_TMPDIR/$1
}

# debian_tree lts|new NAME: the path of one of that kernel's device trees, such as juno-r1.
debian_tree() {
	find "$("$ROOT/fixtures/vboard/fetch" "kernel-$1")" -name "$2.dtb" -type f | grep -m1 .
}

# routes_by_node <PATHS-JSON: a line for each route, in terms that sysfs and a device tree share.
routes_by_node() {
	jq -r '(.devices | INDEX(.name) | map_values(.firmware_node)) as $node
		| .routes[] | "\(.cpu) \([.source, .via[], .sink] | map($node[.]) | join(" ")) \(.recordable)"' | sort
}

# graph_by_id <PATHS-JSON: the devices, links, routes and SPE, without the kernel's names.
graph_by_id() {
	jq -r '(.devices | INDEX(.name) | map_values(.id)) as $id
		| (.devices[] | "\(.id) \(.kind) \(.cpu) \(.firmware_node)"), (.spe[] | "spe \(.cpus)"),
		  (.links[] | "\($id[.from]) \(.out) \($id[.to]) \(.in)"),
		  (.routes[] | "\(.cpu) \([.via[], .sink] | map($id[.])) \(.recordable) \(.default)")' | sort
}

# proves_tree FILE.dtb KERNEL ROUTES: all that many routes pass, and the kernel sees those of the tree.
proves_tree() {
	local name=${1##*/}-$2
	boot "$name" --board "$1" --kernel "$2" route topology
	recall "$name"
	expect_equal "$status" 0
	expect_equal "$(jq '[.results[] | select(.case == "route" and .verdict == "pass")] | length' \
		"$files/results.json")" "$3"
	expect_equal "$(jq .topology "$files/results.json" | routes_by_node)" \
		"$("$CSROUTE" paths --dtb "$1" --format json | routes_by_node)"
}
