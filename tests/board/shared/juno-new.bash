# SPDX-License-Identifier: GPL-2.0-or-later
# Juno on the newer kernel, for routes.bats and decode.bats.
boot_script juno-new --board "$(sparing_opencsd juno)" --kernel new --perf --copy "$ROOT/tests/board/shared/perf.sh" <<-'END'
	step routes csroute run -o routes
	. ./perf.sh
	record_each_style
END
