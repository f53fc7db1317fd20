// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/record/pmu_recording.h"

#include <unistd.h>

#include "harness/machine/kernel_version.h"
#include "harness/machine/pmu.h"

bool pmu_recording_open(struct pmu_recording *recording, const struct pmu_request *request,
			struct evidence *evidence)
{
	struct recorder_setup setup = request->setup;
	struct error error;

	*recording = (struct pmu_recording){ .evidence = evidence };
	perf_writer_prepare(&setup.attr);
	if (!pmu_configure_all(request->pmu, request->terms, &setup.attr, &setup.extras, &error))
		return evidence_error(evidence, "%s", error.text);

	struct pmu_recording_facts facts = {
		.label = xstrdup(request->label),
		.file = xasprintf("%s.data", evidence->recordings.count ? request->label : "perf"),
		.pmu = xstrdup(request->pmu),
		.terms = xstrdup(request->terms),
	};

	recording->recorder = recorder_open(&setup, &facts.refusal);
	vec_push(&evidence->recordings, facts);
	recording->facts = &evidence->recordings.items[evidence->recordings.count - 1];
	if (!recording->recorder)
		return false;
	recording->pmu_type = setup.attr.type;
	recording->origin =
		(struct perf_origin){ setup.pid, setup.pid, setup.cpu, 0, recording->recorder->id };
	recording->writer =
		perf_writer_open(evidence_add_file(evidence, facts.file), request->source->capture_kind,
				 request->pmu, &setup.attr, request->source->auxtrace_info_words);
	perf_writer_set_extras(recording->writer, &setup.extras);
	perf_writer_add_event(recording->writer, recording->recorder->id);
	return true;
}

void pmu_recording_collect(struct pmu_recording *recording)
{
	uint64_t count[8];

	/* As perf stat would. Only a running event's read reaches its PMU, and an older PTT's would oops. */
	if (!kernel_is_before(6, 7) && read(recording->recorder->fd, count, sizeof(count)) < 0)
		evidence_error(recording->evidence, "cannot read the event's count: %m");
	recorder_disable(recording->recorder);
	recorder_drain(recording->recorder, recording->writer);
}

void pmu_recording_close(struct pmu_recording *recording)
{
	const uint64_t info[] = { recording->pmu_type, 0 };

	recording->facts->refusal = recorder_switch_refusal(recording->recorder);
	recorder_close(recording->recorder);
	if (!perf_writer_close(recording->writer, info, cpu_midr((int)recording->origin.cpu)))
		evidence_error(recording->evidence, "cannot keep %s in memory: %m", recording->facts->file);
}
