#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# csroute-vboard's side of a boot: streams, files, status, and every way of ending.
# shellcheck disable=SC2016,SC2154

load ../common
load ../board

# For the boots that have no use for trace.
BARE=(--board split --append maxcpus=1 --without-module coresight)

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# start ARGUMENT...: in the background, until the guest prints "ready". Sets launcher and qemu to their pids.
start() {
	local line
	mkfifo stream
	"$VBOARD" "${BARE[@]}" "$@" >stream 2>errors 3>&- &
	launcher=$!
	exec 7<stream
	read -r -t 120 line <&7
	expect_equal "$line" ready
	qemu=$(<"/proc/$launcher/task/$launcher/children")
	qemu=${qemu% }
	is_running "$qemu"
}

is_running() {
	grep -qs '^State:.[^Z]' "/proc/$1/status"
}

finish() {
	local tries
	status=0
	wait "$launcher" || status=$?
	for ((tries = 0; tries < 100; tries++)); do
		is_running "$qemu" || return 0
		sleep 0.1
	done
	expect_equal "QEMU is still running" ""
}

@test "launcher: streams, arguments, files, modes and the status cross unchanged" {
	umask 002
	mkdir -p 'in put/deep'
	head -c 300000 /dev/urandom >'in put/deep/noise'
	"$VBOARD" "${BARE[@]}" --copy 'in put/' --append csroute.test=1 -- sh -c '
		printf "[%s]" "$@" >/dev/stderr
		cat "in put/deep/noise"
		mkdir -p "a b/empty" && cp "in put/deep/noise" "a b/\$(copy)" && cp /proc/cmdline .
		touch "a b/capture" "a b/program" && chmod 600 "a b/capture" && chmod 750 "a b/program" && chmod 700 "a b/empty"
		{ su nobody -c "id -u"; cut -d" " -f3 /proc/mounts; date +%Y; } >facts
		sleep 100 &
		exit 42' sh '' 'two words' $'"\n$x' >stdout 2>stderr || status=$?
	expect_equal "$status" 42
	cmp stdout 'in put/deep/noise'
	cd csroute-2*
	expect_equal "$(stat -c %a 'a b'/{capture,program,empty,.} facts | xargs)" "600 750 700 755 644"
	expect_equal "$(<../stderr)" $'[][two words]["\n$x]'"csroute-vboard: the guest's files are in ${PWD##*/}"
	expect_equal "$(find . -mindepth 1 | LC_ALL=C sort | tr '\n' '|')" './a b|./a b/$(copy)|./a b/capture|./a b/empty|./a b/program|./cmdline|./facts|'
	cmp 'a b/$(copy)' ../stdout
	expect_contains "$(<cmdline)" csroute.test=1
	expect_equal "$(grep -cxE "65534|configfs|debugfs|devtmpfs|$(date -u +%Y)" facts)" 5
}

@test "launcher: inputs that cannot be used are refused before the boot" {
	truncate -s 400M large
	run -2 "$VBOARD" --copy missing -- true
	expect_contains "$output" "missing: No such file"
	run -2 "$VBOARD" --copy large -- true
	expect_contains "$output" "large: takes the guest's files past the limit"
	run -2 "$VBOARD" -o large/out -- true
	expect_contains "$output" "large/out: Not a directory"
}

@test "launcher: a panic gives status 1, the kernel's log and the results so far" {
	run --separate-stderr -1 "$VBOARD" "${BARE[@]}" --kernel new -o out -- sh -c '
		echo partial >draft && mv draft results.json
		echo final message >/dev/kmsg
		sleep 1
		echo c >/proc/sysrq-trigger'
	expect_contains "${stderr_lines[-1]}" "the guest panicked during the command: Kernel panic"
	expect_contains "$stderr" "final message"
	expect_contains "$(<out/console.log)" "Booting Linux"
	expect_equal "$(<out/results.json)" partial
}

@test "launcher: modprobe loads a driver again, after those that it needs; and nothing in -o DIR is replaced" {
	mkdir -p out/{logs,public,folder} elsewhere
	chmod 755 out/public
	echo mine | tee out/{before,before.1,logs/old,file} target
	ln -s ../target out/link
	ln -s ../elsewhere out/linked
	ln -s ../nowhere out/dangling
	run --separate-stderr -1 "$VBOARD" --board check-sinks -o out -- sh -ec '
		ls /sys/bus/coresight/devices >before
		rmmod $(lsmod | awk "/^coresight/ { print \$1 }")
		test ! -e /sys/bus/coresight
		modprobe coresight-catu
		lsmod | awk "/^coresight/ { print \$1 }" | xargs
		modprobe -a coresight-etb10 coresight_replicator coresight-funnel coresight-tpiu coresight-etm4x
		ls /sys/bus/coresight/devices | cmp - before
		mkdir logs linked file && mkdir -m 700 public
		echo guest | tee logs/old logs/new link linked/inner dangling folder file/inner public/secret'
	expect_equal "$output" $'coresight_catu coresight_tmc coresight\nguest'
	expect_contains "$stderr" "out/before exists already and was left alone; the new one is out/before.2"
	expect_equal "$(grep -rlx mine out target | LC_ALL=C sort | xargs)" "out/before out/before.1 out/file out/logs/old target"
	expect_equal "$(cd out && grep -rlx guest | LC_ALL=C sort | xargs)" \
		"dangling.1 file.1/inner folder.1 link.1 linked.1/inner logs/new logs/old.1 public.1/secret"
	expect_equal "$(stat -c %a out/public{,.1} | xargs)" "755 700"
	[[ -L out/link && -L out/dangling && ! -e nowhere && -z $(ls -A elsewhere) ]]
}

@test "launcher: a module that does not load gives 125 and its name" {
	mkdir modules out
	echo rubbish | tee modules/coresight-tmc.ko out/console.log
	run --separate-stderr -125 "$VBOARD" --board split --modules modules -o out -- true
	expect_contains "${stderr_lines[-1]}" "cannot load /usr/lib/modules/coresight-tmc.ko"
	expect_contains "$stderr" "which is all in out/console.log.1:"
	expect_equal "$(<out/console.log)" rubbish
}

@test "launcher: a time-out stops the command, and keeps its files" {
	start --timeout 1 -o out -- sh -c 'echo begun >file; echo ready; sleep 100'
	finish
	expect_equal "$status $(<out/file)" "1 begun"
	expect_contains "$(tail -1 errors)" "timed out after 1 s"
}

@test "launcher: SIGTERM reaches the command, whose files still come out" {
	start -o out -- sh -c 'trap "echo tidied >file; exit" TERM; echo ready; while :; do sleep 1; done'
	kill -TERM "$launcher"
	finish
	expect_equal "$status $(<out/file)" "143 tidied"
}

@test "launcher: QEMU does not outlive SIGKILL" {
	start -- sh -c 'echo ready; sleep 100'
	kill -KILL "$launcher"
	finish
	expect_equal "$status $(ls)" $'137 errors\nstream'
}

@test "launcher: a fetch that is killed leaves nothing for the next to trip over, and a new recipe downloads nothing" {
	export CSROUTE_CACHE=$PWD/cache
	setsid "$ROOT/fixtures/vboard/fetch" busybox 2>/dev/null 3>&- &
	until [[ -d cache/unfinished/busybox/root ]] || ! is_running $!; do
		sleep 0.01
	done
	sleep 0.3
	kill -KILL -- -$!
	wait $! || true
	expect_equal "$(find cache -maxdepth 1 -name 'busybox*')" ""
	run --separate-stderr -0 "$ROOT/fixtures/vboard/fetch" busybox
	expect_contains "$stderr" "Fetching busybox"
	[[ -x $output/usr/bin/busybox && ! -e cache/unfinished/busybox ]]
	cp -r "$ROOT"/fixtures/vboard/{fetch,parts} .
	echo '# edited' >>parts/programs.bash
	run --separate-stderr -0 ./fetch busybox
	expect_equal "$stderr" "Fetching busybox from Debian into $PWD/cache"
	[[ -x $output/usr/bin/busybox ]]
}
