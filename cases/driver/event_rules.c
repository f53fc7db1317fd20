// SPDX-License-Identifier: GPL-2.0-or-later
/* What perf's core asks of every PMU, apart from any trace. */
#include <errno.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness/harness.h"

#define UNKNOWN_TYPE INT32_MAX
#define NOBODY 65534
#define SPE_AUX_SIZE (64 << 10)

/* An event that its PMU accepts. */
struct sample_event {
	const char *pmu, *module;
	char *terms;
	uint64_t period;
	int cpu;
};

static int open_event(struct perf_event_attr attr, pid_t pid, int cpu)
{
	attr.size = sizeof(attr);
	attr.disabled = 1;
	return (int)syscall(SYS_perf_event_open, &attr, pid, cpu, -1, PERF_FLAG_FD_CLOEXEC);
}

/* The core offers such an event to each PMU in turn, and any answer but ENOENT ends its search. */
static void observe_unknown_type(pid_t pid, int cpu, const char *where, struct evidence *evidence)
{
	int fd = open_event((struct perf_event_attr){ .type = UNKNOWN_TYPE }, pid, cpu);

	observe_errno(evidence, ENOENT, fd < 0 ? errno : 0, "opening an event of no PMU's type %s", where);
	close(fd);
}

static void observe_open_event(const struct sample_event *event, struct evidence *evidence)
{
	struct perf_event_attr attr = { .sample_period = event->period, .exclude_kernel = event->period > 1 };
	uint64_t idle_references = module_references(event->module);
	struct error error;

	if (!pmu_configure(event->pmu, event->terms, &attr, &error)) {
		evidence_error(evidence, "%s", error.text);
		return;
	}

	int fd = open_event(attr, -1, event->cpu);

	if (!observe_errno(evidence, 0, fd < 0 ? errno : 0, "opening an event of %s", event->pmu))
		return;
	if (path_exists("/sys/module/%s/refcnt", event->module))
		observe_text(evidence, "pinned",
			     module_references(event->module) > idle_references ? "pinned" : "free to unload",
			     "module %s while an event of %s is open", event->module, event->pmu);
	close(fd);
}

/* A pinned event that cannot start goes into its error state, in which it reads as empty. */
static void observe_start_without_room(const struct sample_event *event, uint64_t room,
				       struct evidence *evidence)
{
	struct recorder_setup setup = {
		.attr = { .exclude_kernel = 1, .pinned = 1, .sample_period = event->period },
		.pid = -1,
		.cpu = event->cpu,
		.aux_size = SPE_AUX_SIZE,
	};
	struct error error;
	uint64_t count[8];
	int refusal = 0;

	perf_writer_prepare(&setup.attr);

	struct recorder *recorder = pmu_configure(event->pmu, event->terms, &setup.attr, &error)
					    ? recorder_try(&setup, &refusal)
					    : NULL;

	if (!recorder) {
		evidence_error(evidence, "cannot map an AUX buffer of %s: %s", event->pmu,
			       refusal ? strerror(refusal) : error.text);
		return;
	}
	/* The head is at zero, and the kernel keeps one byte free. */
	recorder->control->aux_tail = room + 1 - recorder->aux_size;
	recorder_enable(recorder);
	observe_text(evidence, "fails", read(recorder->fd, count, sizeof(count)) == 0 ? "fails" : "succeeds",
		     "the start of %s with %" PRIu64 " free bytes in the AUX buffer", event->pmu, room);
	if (room)
		observation_set_key(evidence, OBSERVED_START_WITHOUT_ROOM, event->pmu, MOMENT_OTHER);
	recorder_close(recorder);
}

/* Zero, or the errno with which the kernel refuses that event on the task of a user without privileges. */
static int answer_to_user(const struct perf_event_attr *attr, int cpu, struct evidence *evidence)
{
	pid_t child = fork();
	int status;

	if (child == 0 && setuid(NOBODY) != 0)
		abort();
	if (child == 0)
		_exit(open_event(*attr, 0, cpu) < 0 ? errno : 0);
	if (child > 0 && waitpid(child, &status, 0) == child && WIFEXITED(status))
		return WEXITSTATUS(status);
	evidence_error(evidence, "cannot open an event as user %d", NOBODY);
	return -1;
}

/* Physical addresses tell as much as the kernel's own do. The software event shows who may have those. */
static void observe_permission(const struct sample_event *event, struct evidence *evidence)
{
	const struct perf_event_attr of_kernel = { .type = PERF_TYPE_SOFTWARE,
						   .config = PERF_COUNT_SW_DUMMY };
	struct perf_event_attr physical = { .sample_period = event->period, .exclude_kernel = 1 };
	struct error error;

	if (!pmu_configure(event->pmu, "pa_enable=1", &physical, &error)) {
		evidence_error(evidence, "%s", error.text);
		return;
	}

	int expected = answer_to_user(&of_kernel, event->cpu, evidence);

	observe_errno(evidence, expected, answer_to_user(&physical, event->cpu, evidence),
		      "opening %s/pa_enable/ as a user who %s sample the kernel", event->pmu,
		      expected ? "may not" : "may");
	if (!expected)
		observation_set_key(evidence, OBSERVED_PERMITTED_EVENT, event->pmu, MOMENT_OTHER);
}

/* perf would accept the name, and then fail to get a buffer. */
static void observe_sinks_on_offer(const struct topology *topology, struct evidence *evidence)
{
	vec_for(device, &topology->devices) {
		if ((*device)->kind != KIND_TPIU)
			continue;
		observe_text(evidence, "absent",
			     path_exists(PMU_FOLDER "/" ETM_PMU "/sinks/%s", (*device)->name) ? "present"
											      : "absent",
			     "%s, which has no buffer, among perf's sinks", (*device)->id);
		observation_set_key(evidence, OBSERVED_SINK_ON_OFFER, (*device)->id, MOMENT_OTHER);
	}
}

static void try_spe(const struct spe_pmu *pmu, const struct cpus *online, struct evidence *evidence)
{
	struct sample_event event = { pmu->name, "arm_spe_pmu", "", sampling_period(pmu), -1 };

	do
		event.cpu = cpus_next(&pmu->cpus, event.cpu);
	while (event.cpu >= 0 && !(cpus_has(online, event.cpu) && limits_allow_cpu(event.cpu)));
	if (event.cpu < 0)
		return;
	observe_open_event(&event, evidence);
	observe_permission(&event, evidence);
	observe_start_without_room(&event, 0, evidence);
	observe_start_without_room(&event, 1, evidence);
}

static void try_ptt(const struct ptt_pmu *pmu, struct evidence *evidence)
{
	autofree char *terms = pmu->filters.count ? ptt_terms(pmu->filters.items, ptt_streams, false) : NULL;

	if (terms)
		observe_open_event(&(struct sample_event){ pmu->name, "hisi_ptt", terms, 1, pmu->cpu },
				   evidence);
}

static void record(const struct test *test, struct evidence *evidence)
{
	const struct topology *topology = test->topology;
	/* This also waits for the references of earlier sessions to go. */
	json_auto_t *before = driver_state_read(topology);

	observe_unknown_type(0, -1, "on a task", evidence);
	observe_unknown_type(-1, cpus_next(&topology->online, -1), "on a CPU", evidence);
	if (test->route)
		observe_open_event(&(struct sample_event){ ETM_PMU, CORE_MODULE, "", 1, test->route->cpu },
				   evidence);
	observe_sinks_on_offer(topology, evidence);
	vec_for(pmu, &topology->spe)
		try_spe(pmu, &topology->online, evidence);
	vec_for(pmu, &topology->ptt)
		try_ptt(pmu, evidence);
	driver_state_observe(&(struct occasion){ .test = test }, before, evidence);
}

static void judge(const struct evidence *evidence, struct outcome *outcome)
{
	judge_observations(evidence, STAGE_REFUSAL, outcome);
}

static const struct test_case event_rules = {
	.name = "event-rules",
	.purpose = "each PMU passes over others' events, pins its module, and says when it cannot start",
	.phase = PHASE_DEVICES,
	.needs_root = true,
	.actions = ACTION_DEVICE_FILES,
	.over = &first_route_or_machine,
	.concerns = CONCERNS_SOFTWARE,
	.record = record,
	.judge = judge,
};
REGISTER_CASE(event_rules);
