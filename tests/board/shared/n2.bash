# SPDX-License-Identifier: GPL-2.0-or-later
# A healthy N2, for cases.bats, strict.bats, routes.bats and spe_cases.bats. Using SPE slows the board for good.
boot_script n2 --board n2 <<-'END'
	step trbe csroute run route snapshot --cpu 2 --keep -o trbe

	rmmod arm_spe_pmu
	step no-spe csroute run --strict --cpu 0 -o no-spe
	echo 'skip spe*' >expect.txt
	step declared csroute run --strict --cpu 0 --expect expect.txt -o declared
	modprobe arm_spe_pmu

	step routes csroute run -o routes

	step spe csroute run spe spe-sharing ptt --cpu 0 --keep -o spe
	cp "$(which busybox)" sh
	step record csroute record --spe --cpu 2 --period 1024 --terms load_filter=1 -o loads.data -- \
		./sh -c 'i=0; while [ $i -lt 300 ]; do i=$((i + 1)); done'
	step unknown-term csroute record --spe --terms loud_filter=1 -- true
	step no-ptt csroute record --ptt 00:10.0 -- true
END
