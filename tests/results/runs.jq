# SPDX-License-Identifier: GPL-2.0-or-later
# Constructed runs for the tests of reports and diffs.

def device($name; $id; $class; $kind): {name: $name, id: $id, class: $class, kind: $kind};
def per_cpu($kind; $class): device("\($kind)\(.)"; "\($kind)\(.)"; $class; $kind) + {cpu: .};
def link($from; $to; $in): {from: $from, out: 0, to: $to, in: $in};
def route($source; $via; $sink): {cpu: ., source: $source, via: $via, sink: $sink, recordable: true};

# From a topology: a run in which every route passes.
def healthy_run:
	(.devices | INDEX(.name)) as $devices
	| {
		format: 1, complete: true, running: null, version: "0.1.0", started: "2026-01-02T03:04:05Z",
		command: "csroute run", seed: 7, partial: false,
		system: {kernel: "6.12.0", machine: "aarch64", model: "Constructed", virtual: false},
		topology: ({format: 1, links: [], findings: []} + .), suspects: [],
		results: [.routes[] | $devices[.sink].id as $id | {
			name: "route.cpu\(.cpu).\($id)", case: "route", cpu, sink, sink_id: $id, verdict: "pass",
			milliseconds: 40
		}]
	}
	| .planned = (.results | length);

# Clusters of CPUs, each with a funnel and an ETF, in front of one ETR.
def clustered($clusters; $size):
	[range($clusters * $size)] as $cpus
	| {
		devices: [
			($cpus[] | per_cpu("etm"; "source")),
			(range($clusters) | device("funnel\(.)"; "\(2200 + .)0000-funnel"; "link"; "funnel"),
				device("tmc_etf\(.)"; "\(2300 + .)0000-etf"; "linksink"; "etf")),
			device("main"; "20040000-funnel"; "link"; "funnel"),
			device("tmc_etr0"; "20070000-etr"; "sink"; "etr"),
			device("cti_sys0"; "20020000-cti"; "helper"; "other")
		],
		links: [
			($cpus[] | link("etm\(.)"; "funnel\(. / $size | floor)"; . % $size)),
			(range($clusters) | link("funnel\(.)"; "tmc_etf\(.)"; 0), link("tmc_etf\(.)"; "main"; .)),
			link("main"; "tmc_etr0"; 0)
		],
		routes: [$cpus[] | (. / $size | floor) as $c
			| route("etm\(.)"; ["funnel\($c)"]; "tmc_etf\($c)"),
			route("etm\(.)"; ["funnel\($c)", "tmc_etf\($c)", "main"]; "tmc_etr0")]
	}
	| healthy_run;

def with_trbes($cpus):
	{
		devices: [range($cpus) | per_cpu("ete"; "source"), per_cpu("trbe"; "sink")],
		routes: [range($cpus) | route("ete\(.)"; []; "trbe\(.)")]
	}
	| healthy_run;

def small: clustered(2; 2);

def fail(which):
	(.results[] | select(which)) |= . + {
		verdict: "fail", stage: "data", message: "no trace arrived", evidence: .name,
		repeat: {csroute: "csroute run route --cpu \(.cpu) --sink \(.sink_id)", perf: "perf record -e cs_etm/@\(.sink)/u"}
	};

def suspect($from; $to):
	.suspects += [{
		devices: [$from], ids: [.topology.devices[] | select(.name == $from).id],
		links: [.topology.links[] | select(.from == $from and .to == $to)],
		explains: [.results[] | select(.verdict == "fail").name], message: "\($from), or its link to \($to)"
	}];

def dead_cpu($cpu):
	fail(.cpu == $cpu) | suspect("etm\($cpu)"; .topology.links[] | select(.from == "etm\($cpu)").to);

# One result of each verdict, in the order pass, fail, skip, error, timeout, xfail, xpass, then a pass.
def every_verdict:
	small
	| fail(.name == "route.cpu0.20070000-etr")
	| .results[2] += {verdict: "skip", reason: "the CPU is offline"}
	| .results[3] += {verdict: "error", message: "the workload did not start"}
	| .results[4] += {verdict: "timeout", message: "no result in 30 s"}
	| .results[5] += {verdict: "xfail", reason: "erratum 1", stage: "flow", message: "decision 7 differs"}
	| .results[6] += {verdict: "xpass", reason: "erratum 2"};

def cut_short($finished): .running = .results[$finished].name | .results |= .[:$finished] | .complete = false;

def awkward: "<b id=\"injected\">&amp;'q' ]]> # SKIP\nnot ok 99 injected\r\n<LAVA_SIGNAL_TESTCASE TEST_CASE_ID=injected RESULT=pass>\u001b[2J\u0001\uffff $(id) é";

# Every string that a board or a user has a say in.
def made_awkward:
	walk(if type == "string" and test("^(etm|funnel|tmc_|route\\.|no trace|the |csroute|perf |erratum|6\\.12|Constr|2[0-9]{7}-).")
		then . + awkward else . end)
	| .results[1] += {kernel_log: [awkward], details: [awkward], unchecked: [awkward], stage: awkward}
	| .topology.findings += [{severity: "error", code: "dead-end", device: awkward, message: awkward}];

def on_day($day): .started = (1767225600 + $day * 86400 | todate) | .system.kernel = "6.12.\($day / 30 | floor)";

# A run a day on 128 CPUs. CPU 120 dies on day 150, one route is flaky, one was fixed, and one drifts.
def server_history($days):
	clustered(16; 8) as $run | range($days) as $day | $run | on_day($day)
	| if $day >= 150 then fail(.cpu == 120) else . end
	| if $day % 17 == 5 then fail(.name == "route.cpu37.20070000-etr") else . end
	| if $day >= 30 and $day < 60 then fail(.name == "route.cpu8.23010000-etf") else . end
	| (.results[] | select(.name == "route.cpu64.20070000-etr")).overflows = ($day * $day / 12000 + $day % 3 / 3 | floor);

# A number from 0 to below 1 that follows from a list of whole numbers.
def draw: reduce (.[], 1, 2) as $n (12345; (. + $n) as $x | ($x * $x % 67108859 * 48271 + $x) % 67108859) / 67108859;
def pick($list): $list[draw * ($list | length) | floor];

def fleet_models: ["juno", "n1sdp", "rb3", "kunpeng", "morello"];
def fleet_lines: ["6.1", "6.12", "7.3"];
def fleet_board: "\(fleet_models[. % 5])-\(. / 5 + 101 | floor | tostring[1:])";

# What is wrong in a fleet, drawn from a seed: a board that breaks, a kernel that regresses, and a flaky test.
def fleet_faults($boards):
	. as $seed | ([$seed, 1] | pick([range(4)])) as $cpu | {
		board: ([$seed, 2] | pick([range($boards) | fleet_board])), $cpu, broke: ([$seed, 3] | pick([range(5; 28)])),
		line: ([$seed, 4] | pick(fleet_lines)), regressed: ([$seed, 5] | pick([7, 14, 21, 28])),
		regression: ([$seed, 6] | pick(["wrap.20070000-etr", "route.cpu\($cpu).20070000-etr"])),
		flaky: "idle.cpu1", rate: ([$seed, 7] | pick([0.02, 0.05, 0.1, 0.2]))
	};

# Each night, each board runs each line of kernels, which has a new release every week.
def fleet($boards; $nights; $seed):
	($seed | fleet_faults($boards)) as $faults
	| (small | del(.topology) | .results = (.results + [{name: "wrap.20070000-etr"}, {name: "idle.cpu1"}]
		| map({name, cpu, case: (.name | split(".")[0]), verdict: "pass"}))) as $run
	| range($nights) as $night | range(3) as $line | range($boards) as $board | $run
	| .started = (1767225600 + $night * 86400 + $line * 3600 + $board | todate)
	| .labels.board = ($board | fleet_board)
	| .system += {model: fleet_models[$board % 5], kernel: "\(fleet_lines[$line]).\($night / 7 | floor)-arm64"}
	| if .labels.board == $faults.board and $night >= $faults.broke then fail(.cpu == $faults.cpu) else . end
	| if fleet_lines[$line] == $faults.line and $night >= $faults.regressed then fail(.name == $faults.regression) else . end
	| if ([$seed, $night, $line, $board] | draw) < $faults.rate then fail(.name == $faults.flaky) else . end;

# Of a whole run: what the shard $index of $count would have saved, but for its suspects.
def shard($index; $count):
	.shard = {
		$index, $count, partial: false, strict: false, builds: {csroute: "1", kernel: "2"},
		tests: [.results[].name], shard_of: [.results | keys[] % $count + 1],
		parts: [.results | to_entries[] | {kind: "route", name: .value.name[6:], tests: [.key]}]
	}
	| .results |= [to_entries[] | select(.key % $count + 1 == $index).value]
	| . + {planned: (.results | length), partial: true, suspects: []};
