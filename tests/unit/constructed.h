// SPDX-License-Identifier: GPL-2.0-or-later
/* Evidence of SPE and PTT tests, made without a machine. */
#pragma once

#include "harness/harness.h"
#include "harness/run/excuse.h"
#include "tests/unit/unit.h"

/* Evidence with the case's own facts as evidence.json spells them. It takes over `facts`. */
static inline struct evidence *evidence_with(const char *case_name, json_t *facts)
{
	json_object_update_new(facts,
			       json_pack("{s:s, s:s, s:i}", "name", case_name, "version", "0", "seed", 1));

	struct evidence *evidence = evidence_read_facts(case_find(case_name), facts);

	CHECK_TEXT(evidence->damage ?: "", "");
	json_decref(facts);
	return evidence;
}

/* Changes one of the case's own facts. It takes over `value`. */
static inline void set_fact(struct evidence *evidence, const char *key, json_t *value)
{
	const struct fact_table *table = evidence->test_case->facts;
	json_auto_t *facts = evidence_to_json(evidence);
	struct error error;

	json_object_set_new(facts, key, value);
	facts_release(table, evidence->own_facts);
	memset(evidence->own_facts, 0, table->size);
	CHECK(facts_read(table, evidence->own_facts, facts, &error));
}

static inline struct pmu_recording_facts *add_recording(struct evidence *evidence, const char *label,
							const struct source *source, uint64_t midr,
							const void *bytes, size_t size)
{
	const struct perf_origin origin = { .pid = 1, .tid = 1, .id = 1 };
	const struct perf_aux_record aux = { { PERF_RECORD_AUX, 0, sizeof(aux) }, 0, size, 0, origin };
	const struct iovec parts[] = { { (void *)bytes, size }, { (void *)bytes, 0 } };
	const uint64_t info[] = { 9, 0 };
	struct perf_event_attr attr = { .type = 9 };

	perf_writer_prepare(&attr);

	struct perf_writer *writer =
		perf_writer_open(evidence_add_file(evidence, label), source->capture_kind, "pmu0", &attr,
				 source->auxtrace_info_words);

	perf_writer_add_event(writer, origin.id);
	if (size) {
		perf_writer_trace(writer, &origin, 0, parts);
		perf_writer_record(writer, &aux.header);
	}
	CHECK(perf_writer_close(writer, info, midr));
	vec_push(&evidence->recordings, (struct pmu_recording_facts){ .label = xstrdup(label),
								      .file = xstrdup(label),
								      .pmu = xstrdup("pmu0") });
	return evidence_recording(evidence, label);
}

/* Frees the evidence. `expected` is part of "verdict stage: message", or of "verdict: reason". */
static inline void check_judgement(const char *case_name, struct evidence *evidence, const char *expected)
{
	struct outcome outcome = { 0 };

	case_find(case_name)->judge(evidence, &outcome);
	evidence->kernel_log.readable = true;
	json_decref(excuse_known_bugs(evidence, &outcome));

	json_auto_t *stages = stage_set_to_json(&outcome.unchecked);
	autofree char *unchecked = list_text(stages, SIZE_MAX);
	autofree char *seen = xasprintf("%s%s%s: %s%s", verdict_name(outcome.verdict),
					outcome.stage ? " " : "", stage_name(outcome.stage),
					*outcome.reason    ? outcome.reason
					: *outcome.message ? outcome.message
							   : "unchecked ",
					*unchecked ? unchecked : "nothing");

	CHECK_CONTAINS(seen, expected);

	evidence_free(evidence);
}
