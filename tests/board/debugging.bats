#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# --shell, --gdb and --log-registers. tests/slow/debugging.bats has what needs a terminal, DWARF or a long wait.
# shellcheck disable=SC2016,SC2154

load ../common
load ../board
load ../dialogue

DEVICES=/sys/bus/coresight/devices
PROMPT='root@vboard:/out# '

# Through two pipes, as labgrid drives a console.
setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	dialogue_start "$VBOARD" --board etebus --shell --log-registers shell/registers --timeout 120 -o shell
	await "$PROMPT"
	say "echo 1 >$DEVICES/tmc_etr0/enable_sink && echo 1 >$DEVICES/ete0/enable_source"
	await "$PROMPT"
	say "echo 0 >$DEVICES/ete0/enable_source; cat $DEVICES/tmc_etr0/mgmt/ffcr >ffcr"
	await "$PROMPT"
	say 'echo from the ker""nel >/dev/kmsg'
	await '] from the kernel'
	say 'sh -c "echo run""ning; exec sleep 100"'
	await running
	press $'\cZ'
	await "$PROMPT"
	say 'jobs >jobs; sh -c "echo run""ning; exec sleep 100"'
	await running
	press $'\cC'
	await "$PROMPT"
	# The input ends in the middle of a line, while cat is about to read it.
	press $'echo $? >interrupted; kill -9 %1; cat >typed; (exit 7)\nsome text'
	dialogue_end
	echo "$status" >status
}

setup() {
	cd "$BATS_FILE_TMPDIR" || return
}

@test "shell: it has job control and Ctrl-C, ends with its input, and gives back its files and status" {
	expect_contains "$(<dialogue)" "Linux version"
	expect_contains "$(<shell/jobs)" Stopped
	expect_equal "$(<shell/interrupted) $(<shell/typed) $(<status)" "130 some text 7"
}

@test "log-registers: both kinds of register have their device, name, value and function" {
	local last
	last=$(grep ' FFCR ' shell/registers | tail -1)
	[[ $last =~ ^cpu[0-9]+\ /.*etr@[0-9a-f]+\ read\ +FFCR\ +(0x[0-9a-f]{8})\ coresight_simple_show32\+0x ]]
	expect_equal "$((BASH_REMATCH[1]))" "$(($(<shell/ffcr)))"
	expect_equal "$(awk '$3 == "write" && $4 == "TRCPRGCTLR" { sub(/\+.*/, "", $6); print $1, $5, $6 }' shell/registers | tail -2)" \
		$'cpu0 0x00000001 etm4_enable_hw\ncpu0 0x00000000 etm4_disable_hw'
	expect_equal "$(awk '$4 ~ /^(0x|S[0-9]_)/' shell/registers)" ""
}

@test "gdb: a breakpoint stops in its function, also after the module has moved" {
	local folder
	run -3 "$VBOARD" --board check-juno --gdb --coverage --timeout 120 -o gdb -- sh -c "
		cd $DEVICES && echo 1 >tmc_etr0/enable_sink && echo 1 >etm0/enable_source && echo 0 >etm0/enable_source
		cd /out; cat /sys/module/coresight_tmc/sections/.text >before
		rmmod coresight_tmc && modprobe coresight_etb10 && modprobe coresight_tmc
		cat /sys/module/coresight_tmc/sections/.text >after
		exit 3" <<-'END'
		break tmc_enable_etr_sink
		break tmc_probe
		shell stat -c 'folder %a %n' "$(dirname "$(tr '\0' '\n' </proc/$PPID/cmdline | tail -1)")"
		continue
		backtrace 2
		continue
		delete
		continue
	END
	[[ $output =~ Breakpoint\ 2,\ 0x[0-9a-f]+\ in\ tmc_enable_etr_sink.*\#1\ +0x[0-9a-f]+\ in\ coresight_enable_path ]]
	[[ $output =~ Breakpoint\ 3,\ 0x[0-9a-f]+\ in\ tmc_probe ]]
	[[ $(<gdb/before) != "$(<gdb/after)" ]]
	expect_equal "$(grep -E ' tmc_(enable_etr_sink|remove|shutdown)$' gdb/functions.txt | cut -d' ' -f1 | xargs)" \
		"entered entered not-entered"
	folder=$(sed -n 's/.*folder 700 //p' <<<"$output")
	[[ $folder && ! -e $folder ]]
}
