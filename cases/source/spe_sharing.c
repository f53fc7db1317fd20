// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The test's CPU reads one word of a cache line while a partner writes the next. The reader counts how often
 * the line came back changed, which says how many peer samples to expect. docs/spe-and-ptt.md derives
 * the limits.
 */

#include "harness/harness.h"

#define FIRST "first"
#define LONGER "longer"
#define BURST_SAMPLES 512
#define MAX_BURSTS 256
#define LINE_SIZE 64

#define EXPECTED_PEERS 64
#define LEAST_PEERS 3
#define LEAST_CONTROLS 16
#define ALLOWED_CONTROL_PEERS(controls) (4 + (controls) / 50)

struct contention {
	long long partner;   /* the CPU that writes */
	long long handovers; /* counted only in the longer recording */
};

CASE_FACTS(struct contention, FACT(struct contention, partner, .optional = true),
	   FACT(struct contention, handovers, .optional = true));

struct tally {
	size_t loads, peers, with_source;
};

static struct cpus cpus_in(int cpu, const char *file)
{
	autofree char *list = attribute_text("/sys/devices/system/cpu/cpu%d/%s", cpu, file);
	struct cpus cpus = { 0 };

	if (list)
		cpus_parse(&cpus, list);
	return cpus;
}

/* Data in a cache that both CPUs share comes from no peer. Returns -1 if there is none. */
static int choose_partner(const struct test *test)
{
	struct cpus allowed = process_cpuset(), core = cpus_in(test->cpu, "topology/thread_siblings_list");
	struct cpus level2 = cpus_in(test->cpu, "cache/index2/shared_cpu_list");
	/* Where firmware describes no caches, the kernel claims that every CPU shares the last. */
	bool level2_known = cpus_count(&level2) < cpus_count(&test->topology->online);

	for (int step = 1; step < MAX_CPUS; step++) {
		int cpu = (test->cpu + step) % MAX_CPUS;

		if (cpus_has(&allowed, cpu) && !cpus_has(&core, cpu) &&
		    !(level2_known && cpus_has(&level2, cpu)))
			return cpu;
	}
	return -1;
}

static uint64_t handovers_needed(uint64_t period)
{
	return EXPECTED_PEERS * (period + SPE_MEAN_JITTER);
}

static uint64_t handovers_seen(const struct sampling *sampling)
{
	return *(const volatile uint64_t *)(sampling->data + HANDOVER_COUNT);
}

static struct tally tally_line(const struct spe_samples *samples, uint64_t offset)
{
	const struct spe_core *core = spe_core_find(samples->midr);
	struct tally tally = { 0 };

	vec_for(record, &samples->records) {
		if (record->operation != SPE_LOAD ||
		    record->data_address - (samples->data + offset) >= LINE_SIZE)
			continue;
		tally.loads++;
		tally.with_source += (record->fields & SPE_HAS_SOURCE) != 0;
		tally.peers += spe_source_is_peer(spe_source_of(core, record));
	}
	return tally;
}

static bool wants_more(const struct sampling *sampling, unsigned bursts)
{
	return bursts < MAX_BURSTS &&
	       handovers_seen(sampling) < handovers_needed(sampling_period(test_spe_pmu(sampling->test)));
}

static bool first_burst_suffices(const struct evidence *evidence)
{
	struct outcome ignored = { 0 };
	struct spe_samples samples;

	spe_samples_load(&samples, evidence, FIRST, &reader_loop, &ignored);

	struct tally shared = tally_line(&samples, SHARED_LINE);
	bool suffices = shared.peers >= LEAST_PEERS || !shared.with_source || !spe_core_find(samples.midr);

	spe_samples_free(&samples);
	return suffices;
}

/* One burst usually shows the peers. Only their absence takes a longer recording to prove. */
static void record_contended(struct sampling *sampling)
{
	if (!sampling_record(sampling, FIRST, "load_filter=1") || first_burst_suffices(sampling->evidence))
		return;
	memset(sampling->data + HANDOVER_COUNT, 0, sizeof(uint64_t));
	sampling->wants_more = wants_more;
	sampling_record(sampling, LONGER, "load_filter=1");
	facts_of(sampling->evidence)->handovers = (long long)handovers_seen(sampling);
}

static void record(const struct test *test, struct evidence *evidence)
{
	struct sampling sampling = { .test = test, .evidence = evidence };
	int partner = choose_partner(test);
	struct error error;
	pid_t writer = -1;

	if (partner < 0) {
		evidence_not_applicable(evidence, "no CPU with another cache to share with");
	} else if (sampling_begin(&sampling, &reader_loop, BURST_SAMPLES)) {
		writer = sampled_spawn(&writer_loop, sampling.data, UINT64_MAX, partner, &error);
		if (writer < 0)
			evidence_error(evidence, "%s", error.text);
		else
			workload_resume(writer);
		facts_of(evidence)->partner = partner;
		record_contended(&sampling);
	}
	process_end(writer);
	sampling_end(&sampling);
}

static bool judge_sources(const struct spe_samples *samples, const struct contention *contention,
			  struct outcome *outcome)
{
	struct tally shared = tally_line(samples, SHARED_LINE), control = tally_line(samples, CONTROL_LINE);
	long long handovers = contention->handovers, partner = contention->partner;

	if (!shared.with_source && !control.with_source)
		return outcome_not_applicable(outcome, "the core reports no data source");
	if (!spe_core_find(samples->midr)) {
		outcome_detail(outcome, "MIDR %#" PRIx64, samples->midr);
		return outcome_needs(outcome, "the core's data sources are unknown");
	}
	outcome_detail(outcome,
		       "from a peer: %zu of %zu loads of the shared line, %zu of %zu of the control line",
		       shared.peers, shared.loads, control.peers, control.loads);
	if (control.peers > ALLOWED_CONTROL_PEERS(control.loads))
		return outcome_fail(outcome, STAGE_CONTROL,
				    "the line at %#" PRIx64 ", which no other CPU touches, has peer sources",
				    samples->data + CONTROL_LINE);
	if (shared.peers < LEAST_PEERS && (uint64_t)handovers < handovers_needed(samples->period))
		return outcome_skip_by_chance(outcome, "the partner CPU was too busy to contend");
	if (shared.peers < LEAST_PEERS)
		return outcome_fail(outcome, STAGE_SOURCE,
				    "the line at %#" PRIx64
				    " came back from CPU %lld %lld times, so expected about %lld "
				    "samples with a peer source; seen %zu",
				    samples->data + SHARED_LINE, partner, handovers,
				    handovers / (long long)(samples->period + SPE_MEAN_JITTER), shared.peers);
	return control.loads >= LEAST_CONTROLS ||
	       outcome_fail(outcome, STAGE_COUNT, "only %zu loads of the control line were sampled",
			    control.loads);
}

static void judge(const struct evidence *evidence, struct outcome *outcome)
{
	const char *label = evidence_recording(evidence, LONGER) ? LONGER : FIRST;
	struct spe_samples samples;

	if (spe_samples_load(&samples, evidence, label, &reader_loop, outcome) &&
	    spe_check_each(&samples, outcome) && spe_check_count(&samples, SPE_LOAD, outcome))
		judge_sources(&samples, facts_of(evidence), outcome);
	spe_samples_free(&samples);
}

static const struct test_case spe_sharing = {
	.name = "spe-sharing",
	.purpose = "SPE shows peer sources on a falsely shared line, and none on a padded one",
	.phase = PHASE_OTHER_PMUS,
	.over = &each_spe_cpu,
	.lacking = "no SPE",
	.seconds = 180,
	.facts = &facts_table,
	.record = record,
	.judge = judge,
};
REGISTER_CASE(spe_sharing);
