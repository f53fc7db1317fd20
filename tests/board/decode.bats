#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# csroute decode against perf 7.3, on what perf recorded through the real drivers.
load ../common
load ../board

SAVED=$ROOT/fixtures/captures

# --symfs gets only perf's build ID cache.
setup_file() {
	local board
	for board in juno n2; do
		shared_boot $board-new
		mkdir -p "$BATS_FILE_TMPDIR/$board/root"
		cp "$BATS_FILE_TMPDIR/$board-new"/*.data "$BATS_FILE_TMPDIR/$board"
		tar -xf "$BATS_FILE_TMPDIR/$board-new/cache.tar" -C "$BATS_FILE_TMPDIR/$board/root"
	done
}

perf() {
	"$("$ROOT/fixtures/vboard/fetch" perf-host)/bin/perf" "$@" 2>perf.stderr
}

# both NAME ITRACE FIELDS: writes each program's samples to a file.
both() {
	perf script -i "$1.data" --symfs root --itrace="Z$2" -F "$3" >theirs
	"$CSROUTE" decode "$1.data" --symfs root --itrace "$2" -F "$3" --format samples >ours 2>ours.stderr
	# Like a real Juno, the model sometimes starts a sink with a packet that the last session left on the bus.
	expect_equal "$(grep -vF -e "[vdso]" -e "its 3 bytes have no synchronisation point" ours.stderr)" ""
}

# same_branches NAME: sets `same` to whether perf's branches are ours. Its known bug perf-full-queue loses the last
# few samples of a fragment, and it then counts instructions from another place. Any other difference fails.
same_branches() {
	both "$1" b comm,tid,cpu,flags,ip,addr,dso
	(($(wc -l <theirs) > 10000))
	same=true
	cmp -s ours theirs && return
	same=false
	(($(diff <(grep -v "tr end" ours) <(grep -v "tr end" theirs) | tee /dev/stderr | grep -c '^>') == 0))
	(($(wc -l <ours) - $(wc -l <theirs) < 200))
	echo "# $1.data: known bug perf-full-queue: perf lacks $(($(wc -l <ours) - $(wc -l <theirs))) samples" >&3
}

agree_on() {
	local name exact=0
	cd "$BATS_FILE_TMPDIR/$1" || return
	for name in dense speculative options per-cpu; do
		echo "$name"
		same_branches "$name"
		$same || continue
		both "$name" i1000 ip
		cmp ours theirs
		(($(wc -l <ours) > 100))
		exact=$((exact + 1))
	done
	((exact >= 2))
}

@test "decode: samples from juno's ETR equal perf script's" {
	agree_on juno
}

@test "decode: samples from n2's TRBE equal perf script's" {
	agree_on n2
}

@test "decode: the summary's samples by image are perf report's" {
	cd "$BATS_FILE_TMPDIR/n2"
	for name in dense speculative options; do
		same_branches $name
		! $same || break
	done
	$same
	expect_equal "$("$CSROUTE" decode "$name.data" --symfs root --itrace i1000 --format json |
		jq -r '.instruction_profile | group_by(.image)[] | "\([.[].samples] | add) \(.[0].command) \(.[0].image | sub(".*/"; ""))"' | sort)" \
		"$(perf report -i "$name.data" --symfs root --itrace=i1000 --stdio -q -F sample,comm,dso -g none | awk 'NF { $1 = $1; print }' | sort)"
}

@test "decode: samples in the vDSO equal perf's, from perf's cache and from csroute's own file" {
	cd "$BATS_FILE_TMPDIR/n2-new"
	for name in cached own; do
		(($(grep -cF '[vdso]' $name.ours) > 10))
		diff <(grep -F '[vdso]' $name.ours) <(grep -F '[vdso]' $name.theirs)
	done
}

# perf 7.3 crashes on its own CoreSight file from -z, and refuses one from a pipe. So it reads another run of the
# same program, whose interrupts fall elsewhere.
@test "decode: pipe mode and -z give the calls that perf finds in a plain file, and SPE under -z its samples" {
	cd "$BATS_FILE_TMPDIR/n2"
	# A call that an exception follows at once is flagged as that, in just one of the recordings. It may be an
	# interrupt, or a fault where the randomised stack enters a new page.
	calls() { grep -E '^ *call +[0-9a-f]+ => +4' "$1" | grep -vFf interrupted | sort -u; }
	perf script -i tiny.data --symfs "$SAVED/pipe-mode/root" --itrace=Zb -F flags,ip,addr >theirs
	for name in compressed pipe; do
		"$CSROUTE" decode - --symfs "$SAVED/pipe-mode/root" --format samples -F flags,ip,addr <$name.data >ours
		sed -nE 's/.* int .*( [0-9a-f]+ =>).*/\1/p' theirs ours >interrupted
		(($(grep -E '^ *call +[0-9a-f]+ => +4' theirs | sort -u | wc -l) >= 3 && $(calls theirs | wc -l) > 0))
		diff <(calls ours) <(calls theirs)
		expect_equal "$("$CSROUTE" decode $name.data --symfs "$SAVED/pipe-mode/root" --format json | jq '.streams[0].instructions')" 5046
	done
	diff <(perf script -i "$SAVED/perf-record-z/perf.data" --itrace=M -F comm,ip,addr,dso | awk '{ print $1, $3, $4, $2 }') \
		<("$CSROUTE" decode "$SAVED/perf-record-z" --itrace M --format samples -F comm,ip,addr,dso | awk '{ $1 = $1; print }')
}
