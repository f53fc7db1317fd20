# SPDX-License-Identifier: GPL-2.0-or-later
# Juno with perf and a dead link behind CPU 5, for cases.bats and stock_perf.bats.
boot_script juno-perf --fault dead-link@230c0000-funnel:3 --perf --copy "$ROOT/tests/board/shared/perf.sh" <<-'END'
	. ./perf.sh
	follow 1:tmc_etf0 2:tmc_etr0 5:tmc_etr0

	step perf csroute run perf-tool perf-queue --cpu 1 --sink 20010000-etf --keep -o perf
END
