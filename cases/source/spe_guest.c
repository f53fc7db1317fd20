// SPDX-License-Identifier: GPL-2.0-or-later
/* SPE samples a thread, kernel included, that runs a guest. Then it samples the usual loop. */
#include <unistd.h>

#include "harness/harness.h"

#define RUNNING_GUEST "running-guest"
#define AFTERWARDS "afterwards"
#define SAMPLES 256
/* In all, enough for a hundred samples of the guest, and for some of KVM. */
#define STEPS 128
#define BURSTS 16
/* The guest runs at EL1, where the decoder takes any address for the kernel's and fills in its top byte. */
#define SAMPLED_ADDRESS_BITS (UINT64_MAX >> 8)

static void sample_while_guest_runs(const struct test *test, struct guest *guest, struct evidence *evidence)
{
	const struct pmu_request request = {
		.label = RUNNING_GUEST,
		.source = &spe_source,
		.pmu = test_spe_pmu(test)->name,
		.terms = "jitter=1",
		.setup = { .attr.sample_period = sampling_period(test_spe_pmu(test)),
			   .pid = getpid(),
			   .cpu = test->cpu,
			   .aux_size = 1 << 20 },
	};
	struct pmu_recording recording;
	struct error error;
	bool ran = true;

	if (!pmu_recording_open(&recording, &request, evidence))
		return;
	recorder_enable(recording.recorder);
	for (int burst = 0; ran && burst < BURSTS; burst++)
		ran = guest_run_burst(guest, &error);
	pmu_recording_collect(&recording);
	pmu_recording_close(&recording);
	if (!ran)
		evidence_error(evidence, "%s", error.text);
}

static void record(const struct test *test, struct evidence *evidence)
{
	struct sampling sampling = { .test = test, .evidence = evidence };
	struct guest *guest = NULL;
	struct error error;

	if (!guest_can_run()) {
		evidence_needs(evidence, "no /dev/kvm");
		return;
	}
	if (process_pin(0, test->cpu) || error_set(&error, "cannot run on CPU %d: %m", test->cpu))
		guest = guest_start(
			&(struct workload){ .seed = test->seed, .steps = STEPS, .bursts = BURSTS }, &error);
	if (!guest) {
		evidence_error(evidence, "%s", error.text);
	} else if (sampling_begin(&sampling, &mixed_loop, SAMPLES)) {
		sample_while_guest_runs(test, guest, evidence);
		sampling_record(&sampling, AFTERWARDS, "");
	}
	sampling_end(&sampling);
	guest_end(guest);
}

static bool has_only_the_host(const struct spe_samples *samples, struct outcome *outcome)
{
	size_t of_guest = 0;

	vec_for(record, &samples->records)
		of_guest += is_workload_address(record->pc & SAMPLED_ADDRESS_BITS);
	if (of_guest)
		outcome_saw(outcome, (struct symptom){ .kind = SYMPTOM_GUEST_SAMPLED }, STAGE_GUEST,
			    "%zu of %zu samples are of the guest", of_guest, samples->records.count);
	return samples->records.count > of_guest ||
	       outcome_fail(outcome, STAGE_DATA, "no sample of the host arrived while it ran a guest");
}

static void judge(const struct evidence *evidence, struct outcome *outcome)
{
	struct spe_samples during, after = { 0 };

	if (spe_samples_load(&during, evidence, RUNNING_GUEST, &mixed_loop, outcome) &&
	    has_only_the_host(&during, outcome) &&
	    spe_samples_load(&after, evidence, AFTERWARDS, &mixed_loop, outcome) &&
	    spe_check_each(&after, outcome))
		spe_check_count(&after, SPE_OPERATIONS, outcome);
	spe_samples_free(&during);
	spe_samples_free(&after);
}

static const struct test_case spe_guest = {
	.name = "spe-guest",
	.purpose = "SPE never samples a guest of KVM, and the host's samples stay true",
	.phase = PHASE_OTHER_PMUS,
	.needs_root = true,
	.over = &each_spe_cpu,
	.lacking = "no SPE",
	.record = record,
	.judge = judge,
};
REGISTER_CASE(spe_guest);
