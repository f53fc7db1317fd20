// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/record/sampling.h"

#include <inttypes.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"

#include "harness/machine/pmu.h"
#include "harness/workload/process.h"

/* More than a core has in flight, so that one sample does not collide with the next. */
#define LEAST_PERIOD 1024
/* Four times what a record usually takes. */
#define ROOM_PER_SAMPLE 256

extern const char __executable_start[], etext[];

uint64_t sampling_period(const struct spe_pmu *pmu)
{
	return pmu->min_interval > LEAST_PERIOD ? pmu->min_interval : LEAST_PERIOD;
}

bool sampling_begin(struct sampling *sampling, const struct sampled_loop *loop, uint64_t samples)
{
	const struct test *test = sampling->test;
	const struct spe_pmu *pmu = test_spe_pmu(test);
	uint64_t period = sampling_period(pmu), counts_instructions;
	struct error error;

	sampling->rounds = samples * period / sampled_per_round(loop, SPE_OPERATIONS);
	sampling->aux_size = samples * ROOM_PER_SAMPLE;
	sampling->data = sampled_map_data(test->seed);
	if (!sampling->data)
		return evidence_error(sampling->evidence, "cannot map the workload's data: %m");
	if (!attribute_number(&counts_instructions, PMU_FOLDER "/%s/caps/arch_inst", pmu->name))
		return evidence_error(sampling->evidence, "cannot read caps/arch_inst of %s", pmu->name);
	sampling->evidence->sampled = xcalloc(1, sizeof(struct sampled_facts));
	*sampling->evidence->sampled = (struct sampled_facts){
		.version = SAMPLED_VERSION,
		.period = (long long)period,
		.loop = xstrdup(loop->name),
		.code = (uintptr_t)loop->code,
		.data = (uintptr_t)sampling->data,
		.counts_instructions = counts_instructions,
	};
	sampling->pid = sampled_spawn(loop, sampling->data, sampling->rounds, test->cpu, &error);
	return sampling->pid > 0 || evidence_error(sampling->evidence, "%s", error.text);
}

/* Returns how many ran. */
static unsigned run_bursts(struct sampling *sampling, struct pmu_recording *recording)
{
	unsigned bursts = 0;
	struct error error;
	bool paused;

	do {
		recorder_enable(recording->recorder);
		workload_resume(sampling->pid);
		paused = workload_await_pause(sampling->pid, &error);
		pmu_recording_collect(recording);
		bursts++;
	} while (paused && sampling->wants_more && sampling->wants_more(sampling, bursts));
	if (!paused)
		evidence_error(sampling->evidence, "%s", error.text);
	return bursts;
}

bool sampling_record(struct sampling *sampling, const char *label, const char *filter)
{
	const struct test *test = sampling->test;
	uint64_t period = sampling_period(test_spe_pmu(test));
	autofree char *terms = xasprintf("jitter=1%s%s", *filter ? "," : "", filter);
	const struct pmu_request request = {
		.label = label,
		.source = &spe_source,
		.pmu = test_spe_pmu(test)->name,
		.terms = terms,
		.setup = { .attr = { .sample_period = period, .exclude_kernel = 1, .exclude_hv = 1 },
			   .pid = sampling->pid,
			   .cpu = test->cpu,
			   .aux_size = sampling->aux_size,
			   .wakeup_bytes = sampling->interrupts_often ? getpagesize() : 0 },
	};
	struct pmu_recording recording;

	if (!sampling->evidence->repeat.perf)
		sampling->evidence->repeat.perf =
			xasprintf("perf record -e %s/%s/u -c %" PRIu64 " -- taskset -c %d ls", request.pmu,
				  terms, period, test->cpu);
	if (evidence_is_abandoned(sampling->evidence) ||
	    !pmu_recording_open(&recording, &request, sampling->evidence))
		return false;
	/* The loops are part of this program. */
	perf_writer_program(recording.writer, &recording.origin, "csroute", (uintptr_t)__executable_start,
			    (uintptr_t)etext - (uintptr_t)__executable_start);
	recording.facts->rounds = (long long)run_bursts(sampling, &recording) * (long long)sampling->rounds;
	recording.facts->wakeup_bytes = (long long)request.setup.wakeup_bytes;
	pmu_recording_close(&recording);
	return !evidence_is_abandoned(sampling->evidence);
}

void sampling_end(struct sampling *sampling)
{
	process_end(sampling->pid);
	if (sampling->data)
		munmap(sampling->data, SAMPLED_DATA_SIZE);
}
