// SPDX-License-Identifier: GPL-2.0-or-later
#include <string.h>
#include <sys/param.h>
#include <time.h>
#include <unistd.h>

#include "base/masking.h"
#include "base/random.h"
#include "base/text.h"
#include "harness/cli/command.h"
#include "harness/machine/kernel_version.h"
#include "harness/machine/limits.h"
#include "harness/machine/machine.h"
#include "harness/machine/modules.h"
#include "harness/machine/undo.h"
#include "harness/run/choice.h"
#include "harness/run/kernel_log.h"
#include "harness/run/runner.h"
#include "harness/run/timekeeper.h"
#include "harness/source/own_tests.h"
#include "harness/workload/process.h"
#include "results/diff.h"
#include "results/labels.h"

#define MAX_SEED ((UINT64_C(1) << 53) - 1)
#define MAX_REPEATS 1000000
#define MAX_SECONDS 86400
#define MAX_JOBS 32
#define MAX_BUDGET_SECONDS 10000000
#define MAX_EMBED_KIB (1 << 19)
/* 23 seconds at 115,200 baud. */
#define USUAL_EMBED_KIB 256
#define CPUS_FOR_A_JOB 8
#define MOST_USUAL_JOBS 16

struct request {
	struct selection selection;
	struct run_options options;
	struct cpus cpus;
	word_list sinks, excluded;
	const char *expect_file, *baseline_file, *rerun_file;
	const char *dtb, *sysfs; /* of a board that a dry run stands in for */
	name_list acpi;          /* the same */
	json_t *rerun_names, *rerun_limits;
	bool has_seed, dry_run;
	bool names_lost_sink; /* which is the board's fault, and no bad usage */
	struct error error;
};

static int count_other_boards(const struct request *request)
{
	return !!request->dtb + !!request->sysfs + !!request->acpi.count;
}

static bool parse_number(struct request *request, const char *option, uint64_t least, uint64_t most,
			 uint64_t *number)
{
	return (text_to_number(optarg, number) && *number >= least && *number <= most) ||
	       error_set(&request->error, "%s '%s' is not a number from %llu to %llu", option, optarg,
			 (unsigned long long)least, (unsigned long long)most);
}

static bool take_label(struct request *request)
{
	struct error problem;

	return labels_add(request->options.labels, optarg, &problem) ||
	       error_set(&request->error, "--label %s", problem.text);
}

static bool take_value(struct request *request, int option)
{
	uint64_t number;

	switch (option) {
	case 'c':
		request->selection.scope.cpus = &request->cpus;
		return (cpus_parse(&request->cpus, optarg) && cpus_count(&request->cpus)) ||
		       error_set(&request->error, "--cpu '%s' is not a list like 0-3,8 of CPUs below %d",
				 optarg, MAX_CPUS);
	case 's':
		vec_push(&request->sinks, optarg);
		return true;
	case 'x':
		vec_push(&request->excluded, optarg);
		return true;
	case 'S':
		request->has_seed = true;
		return parse_number(request, "--seed", 0, MAX_SEED, &request->options.seed);
	case 'r':
		return parse_number(request, "--repeat", 1, MAX_REPEATS, &number) &&
		       (request->options.repeats = number);
	case 't':
		return parse_number(request, "--timeout", 1, MAX_SECONDS, &number) &&
		       (request->options.seconds = number);
	case 'j':
		return parse_number(request, "--jobs", 1, MAX_JOBS, &number) &&
		       (request->selection.jobs = number);
	case 'X':
		vec_push(&request->selection.excepted, optarg);
		return true;
	case 'H':
		return shard_parse(&request->selection.shard, optarg, &request->error);
	case 'l':
		return take_label(request);
	case 'Z':
		return choice_add_steps(&request->selection, optarg, &request->error);
	case 'R':
		request->rerun_file = optarg;
		return true;
	case 'B':
		return parse_number(request, "--budget", 1, MAX_BUDGET_SECONDS, &number) &&
		       (request->selection.budget = number);
	case 'L':
		request->options.embed = true;
		return parse_number(request, "--embed-limit", 0, MAX_EMBED_KIB, &request->options.embed_kib);
	case 'D':
	case 'Y':
		*(option == 'D' ? &request->dtb : &request->sysfs) = optarg;
		return *optarg ||
		       error_set(&request->error, "--%s needs a path", option == 'D' ? "dtb" : "sysfs");
	case 'e':
		request->expect_file = optarg;
		return true;
	case 'p':
		request->selection.stimulus = optarg;
		return *optarg || error_set(&request->error, "--ptt-stimulus needs a command");
	case 'T':
		return own_tests_add_script(&request->selection.scope.own_tests, optarg, &request->error);
	case 'P':
		return own_tests_add_perf_folder(&request->selection.scope.own_tests, optarg,
						 &request->error);
	case 'K':
		return own_tests_add_kunit_module(&request->selection.scope.own_tests, optarg,
						  &request->error);
	case 'b':
		request->baseline_file = optarg;
		return true;
	default:
		request->options.folder = optarg;
		return *optarg || error_set(&request->error, "-o needs a folder's name");
	}
}

static bool parse(struct request *request, int argc, char **argv)
{
	static int all, cover, dry_run, keep, strict, bisect, lava, embed, show_private, stop_on_failure,
		may_spoil;
	static const struct option options[] = {
		{ "all", no_argument, &all, 1 },
		{ "cover", no_argument, &cover, 1 },
		{ "dry-run", no_argument, &dry_run, 1 },
		{ "keep", no_argument, &keep, 1 },
		{ "strict", no_argument, &strict, 1 },
		{ "may-spoil", no_argument, &may_spoil, 1 },
		{ "bisect", no_argument, &bisect, 1 },
		{ "lava", no_argument, &lava, 1 },
		{ "embed", no_argument, &embed, 1 },
		{ "show-private", no_argument, &show_private, 1 },
		{ "stop-on-failure", no_argument, &stop_on_failure, 1 },
		{ "cpu", required_argument, NULL, 'c' },
		{ "sink", required_argument, NULL, 's' },
		{ "exclude", required_argument, NULL, 'x' },
		{ "seed", required_argument, NULL, 'S' },
		{ "repeat", required_argument, NULL, 'r' },
		{ "timeout", required_argument, NULL, 't' },
		{ "jobs", required_argument, NULL, 'j' },
		{ "except", required_argument, NULL, 'X' },
		{ "steps", required_argument, NULL, 'Z' },
		{ "rerun", required_argument, NULL, 'R' },
		{ "shard", required_argument, NULL, 'H' },
		{ "label", required_argument, NULL, 'l' },
		{ "budget", required_argument, NULL, 'B' },
		{ "embed-limit", required_argument, NULL, 'L' },
		{ "dtb", required_argument, NULL, 'D' },
		{ "acpi", required_argument, NULL, 'A' },
		{ "sysfs", required_argument, NULL, 'Y' },
		{ "expect", required_argument, NULL, 'e' },
		{ "baseline", required_argument, NULL, 'b' },
		{ "ptt-stimulus", required_argument, NULL, 'p' },
		{ "script", required_argument, NULL, 'T' },
		{ "perf-tests", required_argument, NULL, 'P' },
		{ "kunit", required_argument, NULL, 'K' },
		{ "output", required_argument, NULL, 'o' },
		{ 0 },
	};
	bool valid = true;

	for (int option; (option = command_next_option(argc, argv, "o:", options)) != -1;) {
		if (option == 'A')
			command_take_words(argc, argv, &request->acpi);
		else
			valid = valid && (!option || take_value(request, option));
	}
	request->selection.all = all;
	request->selection.scope.cover = cover;
	request->selection.policy.strict = strict;
	request->selection.may_spoil = may_spoil;
	request->dry_run = dry_run;
	request->options.keep = keep;
	request->options.bisect = bisect;
	request->options.lava = lava;
	request->options.embed |= embed;
	if (show_private)
		console_show_private();
	request->options.stop_on_failure = stop_on_failure;
	if (valid && count_other_boards(request) > dry_run)
		return error_set(&request->error,
				 "--dtb, --acpi and --sysfs go with --dry-run, one at a time");
	for (int i = optind; valid && i < argc; i++)
		valid = choice_add_word(&request->selection, argv[i], &request->error);
	return valid;
}

static void take_words(const json_t *list, word_list *words)
{
	for (size_t i = 0; i < json_array_size(list); i++)
		vec_push(words, (char *)element_text(list, i));
}

/* A test's seed follows from the run's and from the number of its repeat. */
static bool take_earlier_run(struct request *request)
{
	json_auto_t *run = run_load(request->rerun_file, &request->error);
	json_int_t seed = member_number(run, "seed", -1), repeats = member_number(run, "repeats", 1);
	json_t *result;
	size_t i;

	if (!run)
		return false;
	if (!request->has_seed && (seed < 0 || (uint64_t)seed > MAX_SEED))
		return error_set(&request->error, "%s: has no seed; give one with --seed",
				 request->rerun_file);
	json_array_foreach(json_object_get(run, "results"), i, result)
		repeats = MAX(repeats, member_number(result, "runs", 1));
	request->options.seed = request->has_seed ? request->options.seed : (uint64_t)seed;
	request->has_seed = true;
	request->options.repeats = request->options.repeats ?: MIN(MAX(repeats, 1), MAX_REPEATS);
	request->rerun_names = choice_add_rerun(&request->selection, run);
	/* What would have harmed the board then still would. */
	request->rerun_limits = json_incref(json_object_get(run, "limits"));
	take_words(json_object_get(request->rerun_limits, "exclude"), &request->excluded);
	take_words(json_object_get(request->rerun_limits, "except"), &request->selection.excepted);
	return true;
}

static bool find_devices(struct request *request, const struct topology *topology, const char *option,
			 const word_list *words, device_list *devices)
{
	vec_for(word, words) {
		const struct device *device = topology_find(topology, *word);

		if (!device)
			return error_set(&request->error, "%s '%s': no such device; see 'csroute paths'",
					 option, *word);
		vec_push(devices, device);
	}
	return true;
}

/* Other users than root may lock too little memory for several AUX buffers. */
static unsigned usual_jobs(const struct cpus *allowed)
{
	unsigned jobs = geteuid() == 0 ? cpus_count(allowed) / CPUS_FOR_A_JOB : 1;

	return jobs > MOST_USUAL_JOBS ? MOST_USUAL_JOBS : jobs ?: 1;
}

/* Looking at the machine reads registers, so the limits have to be in force before it. */
static void impose_limits(struct request *request, struct topology *topology)
{
	struct scope *scope = &request->selection.scope;

	vec_for(device, &scope->excluded)
		limits_exclude(topology, topology->devices.items[(*device)->index]);
	scope->excluded.count = 0;
	vec_for(device, &topology->devices)
		if ((*device)->excluded)
			vec_push(&scope->excluded, *device);
	limits_set(&(struct limits){ topology, request->selection.excepted, scope->cpus });
}

static bool resolve(struct request *request, struct topology *topology)
{
	struct scope *scope = &request->selection.scope;

	scope->allowed = count_other_boards(request) ? topology->present : process_cpuset();
	request->selection.jobs = request->selection.jobs ?: usual_jobs(&scope->allowed);
	for (int cpu = -1; (cpu = cpus_next(&request->cpus, cpu)) >= 0;)
		if (!cpus_has(&topology->present, cpu))
			return error_set(&request->error, "--cpu: this machine has no CPU %d", cpu);
	vec_for(word, &request->sinks)
		vec_for(route, &topology->lost_routes)
			if (strcasecmp(route->sink_id, *word) == 0 && !topology_find(topology, *word)) {
				request->names_lost_sink = true;
				return error_set(&request->error,
						 "--sink '%s': it has no driver; see 'csroute doctor'",
						 *word);
			}
	if (!find_devices(request, topology, "--sink", &request->sinks, &scope->sinks) ||
	    !find_devices(request, topology, "--exclude", &request->excluded, &scope->excluded))
		return false;
	vec_for(sink, &scope->sinks)
		if ((*sink)->class != CLASS_SINK && (*sink)->class != CLASS_LINKSINK)
			return error_set(&request->error, "--sink: %s is not a sink", (*sink)->label);
	impose_limits(request, topology);
	if (!count_other_boards(request))
		topology_examine_live(topology);
	return true;
}

/* The findings must be about the machine as the tests will have it. */
static struct topology *take_machine(struct request *request)
{
	struct error error;

	if (request->acpi.count)
		return topology_from_acpi(request->acpi.items, request->acpi.count, &request->error);
	if (request->dtb)
		return topology_from_dtb(request->dtb, &request->error);
	if (request->sysfs)
		return topology_from_sysfs(request->sysfs, &request->error);
	if (!request->dry_run)
		machine_lock();
	if (!request->dry_run && geteuid() == 0 && undo_is_pending())
		complain("%s", undo_all(&error) ? "restored what a killed run had left changed in sysfs"
						: error.text);

	return topology_from_sysfs("/sys", &request->error);
}

/* From the clock, since a board that has just booted may wait long for random numbers. */
static uint32_t fresh_seed(void)
{
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	return random_next(&(uint64_t){ (uint64_t)now.tv_sec << 30 | now.tv_nsec });
}

/* `sysfs-options --except hotplug.cpu0` spares that CPU, although it selects no test of that name. */
static bool spares_a_cpu_or_module(char **pattern, const struct topology *topology)
{
	const name_list patterns = { pattern, 1, 1 };

	vec_for(device, &topology->devices) {
		autofree char *cpu = xasprintf("cpu%d", (*device)->cpu);

		if (disturbance_is_ruled_out(&patterns, DISTURBS_HOTPLUG, cpu) ||
		    disturbance_is_ruled_out(&patterns, DISTURBS_MODULES, module_of(*device)))
			return true;
	}
	return false;
}

static int execute(struct request *request, const struct topology *topology)
{
	struct plan *plan = plan_create(topology, &request->selection);
	int status = STATUS_OK;

	if (!request->has_seed)
		request->options.seed = fresh_seed();
	request->options.repeats = request->options.repeats ?: 1;
	request->options.kernel_log = kernel_log_open();
	vec_for(pattern, &request->selection.excepted)
		if (!plan_has_test(plan, *pattern) && !pattern_names_a_disturbance(*pattern) &&
		    !spares_a_cpu_or_module(pattern, topology) && !request->rerun_limits)
			complain("--except '%s' matches no test", *pattern);
	if (!choice_check(plan, &request->error)) {
		complain("%s", request->error.text);
		status = request->options.bisect ? STATUS_UNTESTABLE : STATUS_USAGE;
	} else if (request->dry_run) {
		vec_for(test, &plan->tests)
			printf("%s%s%s\n", test->name, test->skip ? " # SKIP " : "", test->skip ?: "");
	} else {
		status = run_plan(plan, &request->options);
	}
	if (request->options.kernel_log >= 0)
		close(request->options.kernel_log);
	plan_free(plan);
	return status;
}

static char *command_line(int argc, char **argv)
{
	char *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	fputs("csroute", out);
	for (int i = 0; i < argc; i++) {
		autofree char *word = text_shell_word(argv[i]);

		fprintf(out, " %s", word);
	}
	fclose(out);
	return text;
}

static int run_main(int argc, char **argv)
{
	autofree char *typed = command_line(argc, argv);
	json_auto_t *labels = json_object();
	struct request request = { .options = { .command = typed,
						.labels = labels,
						.marks_log = true,
						.embed_kib = USUAL_EMBED_KIB,
						.began = milliseconds_now() } };
	struct expectations *expectations = NULL;
	struct topology *topology = NULL;
	json_auto_t *baseline = NULL;
	bool ready =
		parse(&request, argc, argv) && labels_add_defaults(labels, LABELS_FILE, &request.error) &&
		(!request.rerun_file || take_earlier_run(&request)) &&
		(!request.expect_file || (expectations = expect_load(request.expect_file, &request.error))) &&
		(!request.baseline_file ||
		 (baseline = baseline_load(request.baseline_file, &request.error))) &&
		(request.dry_run || kernel_is_supported(&request.error)) &&
		(topology = take_machine(&request)) && resolve(&request, topology);

	request.selection.policy.expectations = expectations;
	request.options.baseline = baseline;

	int status = ready ? execute(&request, topology) : complain("%s", request.error.text);

	topology_free(topology);
	expect_free(expectations);
	vec_free(&request.acpi);
	vec_free(&request.sinks);
	vec_free(&request.excluded);
	json_decref(request.rerun_names);
	json_decref(request.rerun_limits);
	vec_free(&request.selection.cases);
	vec_free(&request.selection.patterns);
	free(request.selection.steps);
	vec_free(&request.selection.excepted);
	vec_free(&request.selection.scope.sinks);
	vec_free(&request.selection.scope.excluded);
	own_tests_free(&request.selection.scope.own_tests);
	if (request.names_lost_sink)
		return STATUS_FAILED;
	return request.options.bisect && !ready ? STATUS_UNTESTABLE : status;
}

static const struct command command = {
	.name = "run",
	.position = 4,
	.purpose = "Record through every route and check the trace",
	.usage = "[CASE | TEST | PATTERN]... [OPTION]...",
	.options =
		"  --all             also the slow cases and those that change sysfs, but none that runs "
		"only by name\n"
		"  --steps FILE      take the steps in this file, such as the steps.txt of a failed race\n"
		"  --cpu LIST        only these CPUs, as in 0-3,8\n"
		"  --sink DEVICE     only this sink, by name or id; may be repeated\n"
		"  --exclude DEVICE  touch neither this device nor a route through it; may be repeated\n"
		"  --cover           only the fewest routes that cross every link\n"
		"  --except PATTERN  no test whose name matches, as in '*.cpu3'; may be repeated. These "
		"names\n"
		"                    also rule out a kind of disturbance in every case: sysfs-writes,\n"
		"                    hotplug, reload, cti, pci and fault-injection\n"
		"  --rerun DIR       only what failed or was not reached in that run, with its seeds\n"
		"  --budget SECONDS  start no test that would end later; those that cover most go first\n"
		"  --shard I/N       only the Ith of N equal shares of the tests; see 'csroute merge'\n"
		"  --dry-run         list the tests and run none\n"
		"  --dtb FILE        with --dry-run: the tests of a board with this device tree\n"
		"  --acpi TABLE...   with --dry-run: the tests of a board with these ACPI tables\n"
		"  --sysfs DIR       with --dry-run: the tests of the board whose /sys this is a copy of\n"
		"  --seed N          repeat an earlier run's workloads\n"
		"  --repeat N        run each test N times\n"
		"  --timeout SECONDS for each test, in place of its case's own\n"
		"  --jobs N          record through up to N routes at once, if they share no part;\n"
		"                    by default one for every 8 CPUs\n"
		"  --keep            keep the evidence of passing tests too\n"
		"  --may-spoil       also run tests in which a known bug breaks a route until the next boot\n"
		"  --strict          fail on what went untested or unchecked, unless --expect declares it\n"
		"  --stop-on-failure start no test after one has failed\n"
		"  --expect FILE     the board's known skips, failures and gaps\n"
		"  --baseline FILE   also fail on a regression from this results.json\n"
		"  --bisect          exit with 0, 1 or 125, for git bisect run\n"
		"  --label KEY=VALUE save this with the results; may be repeated. The key board names\n"
		"                    this machine, for 'csroute history'\n"
		"  --lava            also print each result as a LAVA signal\n"
		"  --embed           also print the results and evidence, for 'csroute extract'\n"
		"  --embed-limit KIB print at most this much evidence; 256 by default\n"
		"  --show-private    let the console have kernel text, kernel addresses and others' trace\n"
		"  --ptt-stimulus COMMAND\n"
		"                    makes PCIe traffic for the ptt case, on $CSROUTE_PTT_DEVICE\n"
		"  --script FILE     also run this shell test; 0 passes, 4 or 77 skips; may be repeated\n"
		"  --perf-tests DIR  also run the CoreSight and SPE tests in this tests/shell of perf\n"
		"  --kunit MODULE    also load this module for its KUnit tests; may be repeated\n"
		"  -o DIR            where results.json and the evidence go; a new dated folder by default\n",
	.main = run_main,
};
REGISTER_COMMAND(command);
