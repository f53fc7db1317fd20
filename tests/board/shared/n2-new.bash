# SPDX-License-Identifier: GPL-2.0-or-later
# N2 on the newer kernel, for stock_perf.bats, decode.bats, routes.bats and spe_perf.bats.
boot_script n2-new --board "$(sparing_opencsd n2)" --kernel new --perf --copy "$ROOT/tests/board/shared/perf.sh" \
	--copy "$ROOT/fixtures/captures/pipe-mode/root/out/tiny" <<-'END'
	. ./perf.sh
	follow 1:trbe1

	record_each_style
	record 2 tiny -e cs_etm//u --per-thread -- ./tiny
	record 2 compressed -z -e cs_etm//u --per-thread -- ./tiny
	taskset -c 2 perf record -q -z -o - -e cs_etm//u --per-thread -- ./tiny >pipe.data
	record 2 cached --no-buildid-mmap -e cs_etm//u --per-thread -- date
	csroute record --cpu 2 -o own.data -- date >/dev/null
	for name in cached own; do
		perf script -i $name.data --itrace=Zb -F ip,addr,dso >$name.theirs
		csroute decode $name.data --format samples -F ip,addr,dso >$name.ours
		rm -rf ~/.debug
	done

	step routes csroute run -o routes

	write='i=0; while [ $i -lt 150 ]; do i=$((i + 1)); echo x; done'
	step spe perf record -q -a -e arm_spe_0/period=1024/ -o spe.data -- \
		sh -c "taskset 1 sh -c '$write' | taskset 2 sh -c 'while read -r line; do :; done'"
END
