#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# What csroute-vboard does before it boots: arguments, faults and grafting.
# shellcheck disable=SC2154

load ../common

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# refuses MESSAGE-PART ARGUMENT...
refuses() {
	run --separate-stderr "$VBOARD" "${@:2}"
	expect_equal "$status ${#stderr_lines[@]} $output" "2 1 "
	expect_contains "$stderr" "$1"
}

accepts_fault() {
	"$VBOARD" --save-tree guest.dtb --board "$1" --fault "$2"
}

recordable_routes() {
	"$CSROUTE" paths --dtb "$1" --format json | jq -r '(.devices | INDEX(.name)) as $device
		| .routes[] | select(.recordable) | "\(.cpu) \($device[.sink].id)"'
}

compile() {
	dtc --quiet -I dts -O dtb -o "$1"
}

real_looking_tree() {
	compile real.dtb <<-'END'
		/dts-v1/;
		/ {
			#address-cells = <2>; #size-cells = <2>;
			cpus { #address-cells = <1>; #size-cells = <0>;
				first: cpu@100 { device_type = "cpu"; reg = <0x100>; };
				second: cpu@200 { device_type = "cpu"; reg = <0x200>; };
			};
			power: power { #power-domain-cells = <0>; };
			soc@0 { #address-cells = <1>; #size-cells = <1>; ranges = <0 0 0x6000000 0x1000000>;
				uart@0 { compatible = "vendor,uart"; };
				etm@1000 { compatible = "arm,coresight-etm4x", "arm,primecell"; reg = <0x1000 0x1000>;
					cpu = <&second>; power-domains = <&power>;
					port { a: endpoint { remote-endpoint = <&b>; }; }; };
				etm@2000 { compatible = "arm,coresight-etm4x", "arm,primecell"; reg = <0x2000 0x1000>;
					cpu = <&first>; status = "disabled"; };
				monitor@3000 { compatible = "vendor,coresight-monitor", "arm,primecell"; reg = <0x3000 0x1000>;
					port { c: endpoint { remote-endpoint = <&d>; }; }; };
				funnel { compatible = "arm,coresight-static-funnel";
					in-ports { #address-cells = <1>; #size-cells = <0>;
						port@0 { reg = <0>; b: endpoint { remote-endpoint = <&a>; }; };
						port@1 { reg = <1>; d: endpoint { remote-endpoint = <&c>; }; }; };
					out-ports { port { e: endpoint { remote-endpoint = <&f>; }; }; }; };
				tmc@4000 { compatible = "arm,coresight-tmc", "arm,primecell"; reg = <0x4000 0x1000>;
					in-ports { port { f: endpoint { remote-endpoint = <&e>; }; }; };
					out-ports { port { g: endpoint { remote-endpoint = <&h>; }; }; }; };
				tmc@5000 { compatible = "arm,coresight-tmc", "arm,primecell"; reg = <0x5000 0x1000>;
					arm,scatter-gather;
					in-ports { port { h: endpoint { remote-endpoint = <&g>; }; }; }; };
			};
		};
	END
}

@test "vboard: every stock board is listed, and has its routes after grafting" {
	local board counts=''
	for board in $("$VBOARD" --list-boards | cut -d' ' -f1); do
		run --separate-stderr -0 "$VBOARD" --board "${board^^}" --save-tree guest.dtb
		expect_equal "$stderr" ""
		expect_equal "$(fdtget guest.dtb / csroute,virtual-board)" "$board"
		expect_equal "$(recordable_routes guest.dtb)" "$(recordable_routes "${VBOARD%/*}/vboard/boards/$board.dtb")"
		counts+="$board=$(recordable_routes guest.dtb | wc -l) "
	done
	expect_equal "$counts" "assorted=8 cramped=8 ete128=128 etebus=4 etm128=256 fastjuno=12 juno=12 kunpeng=4 n1sdp=8 n2=4 qualcomm=6 split=4 v1=4 "
}

@test "vboard: a real tree keeps its graph, and what is left out or moved is named" {
	real_looking_tree
	run --separate-stderr -0 "$VBOARD" --board real.dtb --save-tree guest.dtb
	expect_contains "$stderr" "left out /soc@0/etm@2000 (arm,coresight-etm4x): disabled"
	expect_contains "$stderr" "left out /soc@0/monitor@3000 (vendor,coresight-monitor): not modelled"
	expect_contains "$stderr" "/soc@0/tmc@4000 is 86004000-tmc"
	expect_equal "$(recordable_routes guest.dtb)" $'1 86004000-tmc\n1 86005000-tmc'
	expect_equal "$(fdtget -l guest.dtb /soc@0/funnel/in-ports)" "port@0"
	expect_equal "$(fdtget guest.dtb /soc@0/tmc@4000 csroute,tmc-config /soc@0/tmc@5000 csroute,tmc-config)" $'etf\netr'
	expect_contains "$(fdtget -p guest.dtb /soc@0/tmc@5000)" "arm,scatter-gather"
	run -1 fdtget guest.dtb /soc@0/etm@1000 power-domains
}

@test "vboard: the reserved memory of a sink moves into the guest's RAM, and the rest is named" {
	local regions=/reserved-memory
	real_looking_tree
	fdtput -cp real.dtb $regions/{trace@900000000,modem,huge}
	fdtput real.dtb $regions '#size-cells' 1
	fdtput -tx real.dtb $regions/trace@900000000 reg 9 0 21000
	fdtput real.dtb $regions/trace@900000000 no-map
	fdtput real.dtb $regions/trace@900000000 phandle 98
	fdtput -tx real.dtb $regions/huge size 40000000
	fdtput real.dtb $regions/huge phandle 99
	fdtput real.dtb /soc@0/tmc@5000 memory-region 98 99
	run --separate-stderr -0 "$VBOARD" --board real.dtb --save-tree guest.dtb
	expect_contains "$stderr" "left out /reserved-memory/huge: the virtual board has no room for it"
	expect_contains "$stderr" "left out 1 region of /reserved-memory that no trace device uses"
	expect_equal "$(fdtget -l guest.dtb $regions)" trace@7fdd0000
	expect_equal "$(fdtget -tx guest.dtb $regions/trace reg $regions/trace no-map)" "0 7fdd0000 0 21000"
	expect_equal "$(fdtget guest.dtb /soc@0/tmc@5000 memory-region)" "98 99"
}

@test "vboard: an output that is reserved for a left-out source is not opened to the CPUs" {
	real_looking_tree
	fdtput real.dtb /soc@0/monitor@3000 phandle 99
	fdtput real.dtb /soc@0/tmc@4000/out-ports/port/endpoint filter-source 99
	"$VBOARD" --board real.dtb --save-tree guest.dtb
	expect_equal "$(recordable_routes guest.dtb)" "1 86004000-tmc"
	expect_equal "$(fdtget -l guest.dtb /soc@0/tmc@5000)" ""
}

@test "vboard: a fault's device may be an id, a node path or a sure kernel name" {
	local device
	for device in 20010000-etf 20010000.etf /etf@20010000 tmc_etf0 ' TMC_ETF0 '; do
		accepts_fault juno "Stale-Buffer@$device"
	done
	accepts_fault juno flipped-atoms@etm5
	accepts_fault juno dead-link@230C0000-funnel:3
	accepts_fault n2 lost-interrupt@trbe3
	accepts_fault n2 spe-stuck-l1@arm_spe_0
	accepts_fault n2 spe-stuck-l1@spe2
	accepts_fault n1sdp dead-link@funnel-cluster1
	real_looking_tree
	accepts_fault real.dtb stale-buffer@6004000-tmc
	accepts_fault real.dtb stale-buffer@86004000-tmc
}

@test "vboard: a fault that cannot be applied is refused, never dropped" {
	refuses "--list-faults" --fault melted@etm0
	refuses "--list-faults" --fault dead-link
	refuses "no device 'etm6'" --fault flipped-atoms@etm6
	refuses "no device 'trbe4'" --board n2 --fault lost-interrupt@trbe4
	refuses "use an id: 220c0000-funnel, 230c0000-funnel, 20040000-funnel" --fault dead-link@funnel1
	refuses "does not fit etm0" --fault dead-link@etm0
	refuses "needs :BIT" --fault stuck-bit@tmc_etf0
	refuses "takes no number" --fault flipped-atoms@etm0:1
	refuses "'x' is not a usable number" --fault stuck-bit@tmc_etf0:x
}

@test "vboard: --list-faults has every fault of the model" {
	run -0 "$VBOARD" --list-faults
	expect_equal "${#lines[@]}" "$(grep -c '^FAULT(' "$ROOT/fixtures/vboard/model/interface/faults.def")"
	expect_contains "$output" "dead-link@DEVICE[:PORT]"
}

@test "vboard: a bad board is refused by name" {
	real_looking_tree
	head -c 300 real.dtb >cut.dtb
	: >empty.dtb
	truncate -s 17M huge.dtb
	echo '/dts-v1/; / { };' | tee source.dts | compile bare.dtb
	{
		echo '/dts-v1/; / { cpus {'
		printf 'cpu@%d { device_type = "cpu"; };' {1..257}
		echo '}; };'
	} | compile many.dtb
	refuses "jono: neither a file nor a board" --board jono
	refuses "cut.dtb: the device tree is cut short" --board cut.dtb
	refuses "empty.dtb: empty, where a device tree was expected" --board empty.dtb
	refuses "source.dts: device tree source; compile it first" --board source.dts
	refuses "huge.dtb: larger than the limit" --board huge.dtb
	refuses "bare.dtb: no CPU" --board bare.dtb
	refuses "many.dtb: 257 CPUs" --board many.dtb
}

@test "vboard: a tree with a damaged byte is grafted or refused, and never crashes the launcher" {
	local size round code
	real_looking_tree
	size=$(stat -c %s real.dtb)
	RANDOM=1
	for round in {1..100}; do
		cp real.dtb damaged.dtb
		printf -v code '\\x%x' $((RANDOM % 256))
		printf %b "$code" | dd of=damaged.dtb bs=1 seek=$((RANDOM % size)) conv=notrunc status=none
		code=0
		"$VBOARD" --board damaged.dtb --save-tree guest.dtb 2>/dev/null || code=$?
		[[ $code == [02] ]] || expect_equal "round $round: $code" "0 or 2"
	done
}

@test "vboard: a bad kernel or module folder is refused by name" {
	mkdir -p none twice/{a,b}
	touch twice/a/coresight-tmc.ko twice/b/coresight_tmc.ko.xz
	refuses "lst: No such file" --kernel lst
	refuses "not an arm64 kernel image" --kernel "$VBOARD"
	refuses "missing: No such file" --modules missing
	refuses "none holds no trace driver" --modules none
	refuses "twice holds one module twice" --modules twice
	refuses "not a trace driver" --without-module coresight-replicatr
	run -125 "$VBOARD" --kernel missing --bisect
}

@test "vboard: bad usage is one line" {
	refuses "unknown option '--bord'" --bord juno
	refuses "--board needs a value" --board
	refuses "--timeout '0'" --timeout 0
	refuses "'--all' is for csroute run" --all -- true
	run -0 "$VBOARD" --version
	expect_equal "${output#* }" "$("$CSROUTE" --version | cut -d' ' -f2)"
}

@test "vboard: every option of csroute run is one of the launcher's too" {
	local option
	# These two stand for a board that is not booted.
	for option in $("$CSROUTE" run --help | grep -oE '^  --[a-z-]+' | grep -vE -- '--(dtb|sysfs)$'); do
		"$VBOARD" "$option" "$([[ $option == --shard ]] && echo 1/2 || echo 1)" --list-faults >/dev/null
	done
	[[ -n $option ]]
}

@test "vboard: a fetch that fails says so, exits 125 and leaves no part" {
	mkdir mirror
	CSROUTE_CACHE=$PWD/cache CSROUTE_MIRROR=file:$PWD/mirror run --separate-stderr -125 "$VBOARD"
	expect_contains "$stderr" "could not fetch kernel-lts"
	expect_equal "$(ls cache)" $'apt\nfetch.lock\nunfinished'
}

@test "vboard: --check-drivers refuses what would make its verdict mean something else" {
	mkdir -p earlier/check-n2 modules
	echo rubbish >modules/coresight-tmc.ko
	# The modules are read with the kernel's, and a first fetch of that says so on stderr.
	"$ROOT/fixtures/vboard/fetch" kernel-lts >/dev/null
	refuses "needs -o DIR" --check-drivers
	refuses "takes no command" --check-drivers -o out -- true
	refuses "--dry-run does not go with" --check-drivers -o out --dry-run
	printf 'bug catu-left-enabled no fix\nxfail route no link\n' >wide
	echo 'bug catu-left-enbled no fix' >misspelt
	refuses "wide:2: with --check-drivers, --expect takes only" --check-drivers -o out --expect wide
	refuses "misspelt: no known bug is named 'catu-left-enbled'" --check-drivers -o out --expect misspelt
	refuses "--fault needs a --board" --check-drivers -o out --fault flipped-atoms@etm0
	refuses "the check's boards are check-juno," --check-drivers -o out --board juno
	refuses "--board juno: the check's boards are" --check-drivers -o out --board "check-v1, juno"
	refuses "earlier holds an earlier check" --check-drivers -o earlier
	refuses "coresight-tmc.ko: not an arm64 kernel module" --check-drivers -o out --modules modules
	refuses "--acpi does not go with --check-drivers" --check-drivers --acpi -o out
	[[ ! -e out ]]
}

@test "vboard: the aids for debugging refuse what they cannot do, and the log replaces no input" {
	"$ROOT/fixtures/vboard/fetch" kernel-lts >/dev/null
	"$ROOT/fixtures/vboard/fetch" busybox >/dev/null
	refuses "--shell is for one boot" --check-drivers --shell -o out
	refuses "--gdb does not go with --save-tree" --gdb --save-tree tree
	refuses "'route' is for csroute run, which --shell does not start" --shell route
	echo mine >input
	refuses "input: is also the input" --copy input --log-registers input -- true
	refuses "nowhere/log: No such file" --log-registers nowhere/log -- true
	expect_equal "$(<input)" mine
}

@test "vboard: a folder with an earlier verdict's files is refused before anything is fetched" {
	local name
	export CSROUTE_CACHE=$PWD/cache CSROUTE_MIRROR=file:$PWD/mirror
	for name in results.json breaches.json known-breaches.json; do
		mkdir "$name.d" && ln -s nowhere "$name.d/$name"
		refuses "$name.d holds an earlier run's $name" -o "$name.d" -- true
	done
	for name in summary.txt functions.txt coverage.info reached.json check-n2 check-juno.log check-stm.expect; do
		mkdir "$name.d" && echo mine >"$name.d/$name"
		refuses "$name.d holds an earlier check's $name" --check-drivers -o "$name.d"
		expect_equal "$(cat "$name.d"/*)" mine
	done
}

@test "vboard: --save-tree refuses a file that any other option names" {
	local option
	echo '# mine' >mine
	for option in --kernel --copy --expect --baseline; do
		refuses mine "$option" mine --save-tree ./mine
	done
	expect_equal "$(<mine)" '# mine'
}

@test "vboard: --acpi refuses a device that ACPI cannot name, and takes a fault by its ACPI id" {
	refuses "Linux has no ACPI ID for /etb@" --acpi --board assorted
	run -0 "$VBOARD" --acpi --board n1sdp --fault lost-tail@armhc97c-03 --save-tree guest.dtb
	refuses "n1sdp has no device 'ARMHC97C-03'" --board n1sdp --fault lost-tail@ARMHC97C-03
}
