# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# Steps for the guests that have perf.

# follow CPU:SINK...: for stock_perf.bats. The program is pinned before tracing starts.
follow() {
	cp /proc/sys/kernel/randomize_va_space aslr
	for route; do
		taskset -c "${route%:*}" perf record -q -N -o "/tmp/$route" -e "cs_etm/@${route#*:}/u" --per-thread /bin/true
		step "$route" perf script -i "/tmp/$route" --itrace=be -F ip,sym,addr,dso &
	done
	wait
}

# record CPU NAME PERF-ARGUMENT...
record() {
	cpu=$1 name=$2 && shift 2
	taskset -c "$cpu" perf record -q -o "$name.data" "$@" >/dev/null
}

# For decode.bats. CPU 0 has dense trace, CPU 1 speculates, and CPU 2 of n2 is plain.
record_each_style() {
	record 0 dense -e cs_etm//u --per-thread -- ls -l /
	record 1 speculative -e cs_etm//u --per-thread -- ls -l /
	record 2 options -e cs_etm/retstack,cycacc/u --per-thread -- ls /
	record 2 per-cpu -e cs_etm//u -- ls /
	tar -cf cache.tar -C ~ .debug
}
