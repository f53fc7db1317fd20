#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# For the guest. `settings.sh set` gives every setting of the trace drivers an unusual value, and `settings.sh show`
# prints every file that can be both read and written. It shares no list with csroute's own.
configurations=/sys/kernel/config/cs-syscfg

# put FILE VALUE...: a device that lacks the file or the feature goes without.
put() {
	while [ $# -gt 0 ]; do
		[ ! -e "$1" ] || echo "$2" 2>/dev/null >"$1"
		shift 2
	done
}

set_device() {
	put reset 1 mode 0x8001830 syncfreq 0x9 cyc_threshold 0x10 event 0x5 event_instren 0x2 event_ts 0x1 \
		event_vinst 0x1 ns_exlevel_vinst 0x1 s_exlevel_vinst 0x8 bb_ctrl 0x101 seq_state 0x2 seq_reset_event 0x6 \
		vinst_pe_cmp_start_stop 0x1 ctxid_masks '0x1 0x0' vmid_masks '0x2 0x0' ctxid_pid 0x1200 vmid_val 0x34 \
		addr_idx 0 addr_range '0x1000 0x2000' addr_exlevel_s_ns 0x60 addr_idx 2 addr_range '0x3000 0x4000 1' \
		addr_idx 4 addr_start 0x5000 addr_idx 5 addr_stop 0x6000 addr_idx 6 addr_single 0x7000 addr_ctxtype ctxid \
		addr_idx 7 addr_exlevel_s_ns 0x20 addr_idx 2 \
		cntr_idx 0 cntrldvr 0x11 cntr_idx 1 cntrldvr 0x1234 cntr_val 0x4321 cntr_ctrl 0x10001 \
		res_idx 2 res_ctrl 0x20001 res_idx 3 res_ctrl 0x120002 seq_idx 1 seq_event 0x302 sshot_ctrl 0x1 sshot_pe_ctrl 0x1
	put trigger_cntr 0x30 buffer_size 0x10000 buf_mode_preferred flat stop_on_flush 1 priority 0x21
	put hwevent_enable 0x3 hwevent_select 0x1 port_enable 0x5 port_select 0x1
	put regs/inout_sel 1 regs/inen 0x8 regs/inout_sel 2 regs/gate 0x5 regs/appset 0x8 \
		channels/trig_filter_enable 0 channels/chan_xtrigs_sel 2
}

# show_bank INDEX LAST FILE...
show_bank() {
	index=$1 last=$2
	shift 2
	[ -e "$index" ] && read -r chosen <"$index" || return 0
	for unit in $(seq 0 "$last"); do
		! printf '%#x' "$unit" 2>/dev/null >"$index" || grep -Hs . "$@" | sed "s|^|$unit |"
	done
	echo "$chosen" 2>/dev/null >"$index"
}

show_device() {
	find . -type f -perm -0600 ! -name uevent ! -path './power/*' | sort | xargs grep -Hs '' /dev/null
	show_bank addr_idx 15 addr_cmp_view addr_exlevel_s_ns addr_ctxtype addr_context
	show_bank cntr_idx 3 cntrldvr cntr_val cntr_ctrl
	show_bank res_idx 7 res_ctrl
	show_bank seq_idx 2 seq_event
	show_bank regs/inout_sel 7 regs/inen regs/outen
}

for device in /sys/bus/coresight/devices/*; do
	cd -P "$device" || exit
	# The number in a device's name may change when its module is loaded again, and its parent does not.
	"$1_device" | sed "s|^|${PWD%/*} |"
done | sort
cd "$configurations" || exit
if [ "$1" = set ]; then
	put features/strobing/params/window/value 0x777 configurations/autofdo/preset 2 configurations/autofdo/enable 1
else
	grep -H '' features/*/params/*/value configurations/*/preset configurations/*/enable \
		/sys/module/coresight*/parameters/* /sys/devices/system/cpu/online
fi
