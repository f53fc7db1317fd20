# SPDX-License-Identifier: GPL-2.0-or-later
# A healthy Juno, for routes.bats, sources.bats and cases.bats.
# shellcheck source=../../verdicts.bash
source "$ROOT/tests/verdicts.bash"

other_cases | grep -vxE 'capacity|wrap|stm|cti' >"$BATS_FILE_TMPDIR/cases"
boot_script juno --copy "$BATS_FILE_TMPDIR/cases" <<-'END'
	step routes csroute run -o routes

	devices=/sys/bus/coresight/devices
	state() { ls /sys/kernel/config/stp-policy; cat $devices/cti*/enable $devices/cti*/regs/gate $devices/cti*/channels/chan_inuse; }
	step before state
	step sources csroute run --strict --keep stm cti -o sources
	step after state
	rmmod stm_p_basic
	step no-protocol csroute run 'stm.*etf.alone' -o /tmp/run
	modprobe stm_p_basic

	step all csroute run $(cat cases) --cpu 0,1 --keep -o all
	step full csroute run capacity wrap --cpu 1 --sink 20010000-etf --keep -o full
	step record csroute record --cpu 3 --sink 20070000-etr -o shell.data -- sh -c 'all/route.cpu0*etf/workload 1 50 2 0; true'
	step no-overwrite csroute record -o shell.data -- true
	step no-command csroute record -o none.data -- /no/such
	step failing csroute record -- false
END
