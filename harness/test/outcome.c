// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/test/outcome.h"

#include <stdarg.h>
#include <string.h>

#include "base/text.h"

#define FORMAT_LINE(line, format)                                                                            \
	char line[1024];                                                                                     \
	va_list arguments;                                                                                   \
	va_start(arguments, format);                                                                         \
	vsnprintf(line, sizeof(line), format, arguments);                                                    \
	va_end(arguments)

/* A complaint replaces only one that weighs less. */
enum weight {
	WEIGHT_NOTHING,
	WEIGHT_FLAGGED_LOSS,
	WEIGHT_FINAL,
};

static enum weight weight_of(const struct outcome *outcome)
{
	return outcome->verdict == VERDICT_PASS ? WEIGHT_NOTHING
	       : outcome->loss                  ? WEIGHT_FLAGGED_LOSS
						: WEIGHT_FINAL;
}

bool outcome_is_open(const struct outcome *outcome)
{
	return weight_of(outcome) < WEIGHT_FINAL;
}

static void replace(struct outcome *outcome, enum verdict verdict, enum stage stage, const char *message)
{
	outcome->verdict = verdict;
	outcome->stage = stage;
	outcome->loss = LOSS_NONE;
	outcome->failure_symptom = (struct symptom){ .kind = SYMPTOM_NONE };
	outcome->inconclusive = false;
	outcome->reason[0] = '\0';
	outcome->failing_cpus = (struct cpus){ 0 };
	snprintf(outcome->message, sizeof(outcome->message), "%s", message);
}

bool outcome_fail(struct outcome *outcome, enum stage stage, const char *format, ...)
{
	FORMAT_LINE(line, format);
	if (outcome_is_open(outcome))
		replace(outcome, VERDICT_FAIL, stage, line);
	return false;
}

bool outcome_error(struct outcome *outcome, enum stage stage, const char *format, ...)
{
	FORMAT_LINE(line, format);
	if (outcome_is_open(outcome))
		replace(outcome, VERDICT_ERROR, stage, line);
	return false;
}

bool outcome_skip_as(struct outcome *outcome, enum skip_kind kind, const char *reason)
{
	if (weight_of(outcome) == WEIGHT_NOTHING && !outcome->sighting_count) {
		outcome->verdict = VERDICT_SKIP;
		outcome->skip_kind = kind;
		snprintf(outcome->reason, sizeof(outcome->reason), "%s", reason);
	}
	return false;
}

bool outcome_skip(struct outcome *outcome, const char *reason)
{
	return outcome_skip_as(outcome, SKIP_UNTESTED, reason);
}

bool outcome_needs(struct outcome *outcome, const char *reason)
{
	return outcome_skip_as(outcome, SKIP_UNMET_NEED, reason);
}

bool outcome_not_applicable(struct outcome *outcome, const char *reason)
{
	return outcome_skip_as(outcome, SKIP_NOT_APPLICABLE, reason);
}

bool outcome_skip_by_chance(struct outcome *outcome, const char *reason)
{
	outcome->inconclusive |= outcome->verdict == VERDICT_PASS;
	return outcome_needs(outcome, reason);
}

static void note_loss(struct outcome *outcome, enum flagged_loss loss)
{
	outcome->loss = loss;
	if (loss && outcome->verdict == VERDICT_SKIP) {
		outcome->skip_kind = SKIP_UNMET_NEED;
		outcome->inconclusive = true;
		snprintf(outcome->reason, sizeof(outcome->reason),
			 "it needs a tracer that keeps up with the kernel's code");
	}
}

bool outcome_flagged_loss(struct outcome *outcome, enum flagged_loss loss, enum verdict verdict,
			  enum stage stage, const char *format, ...)
{
	FORMAT_LINE(line, format);
	if (weight_of(outcome) < WEIGHT_FLAGGED_LOSS) {
		replace(outcome, verdict, stage, line);
		note_loss(outcome, loss);
	}
	return false;
}

bool outcome_saw(struct outcome *outcome, struct symptom symptom, enum stage stage, const char *format, ...)
{
	FORMAT_LINE(line, format);
	for (size_t i = 0; i < outcome->sighting_count; i++)
		if (outcome->sightings[i].symptom.kind == symptom.kind)
			return false;
	if (outcome_is_open(outcome)) {
		struct sighting *sighting = &outcome->sightings[outcome->sighting_count++];

		*sighting = (struct sighting){ .symptom = symptom, .stage = stage };
		snprintf(sighting->message, sizeof(sighting->message), "%.*s",
			 (int)sizeof(sighting->message) - 1, line);
	}
	return false;
}

void outcome_classify(struct outcome *outcome, struct symptom symptom)
{
	if (outcome->verdict == VERDICT_FAIL && !outcome->loss)
		outcome->failure_symptom = symptom;
}

void outcome_withdraw(struct outcome *outcome)
{
	replace(outcome, VERDICT_PASS, STAGE_NONE, "");
}

bool outcome_inconclusive(struct outcome *outcome)
{
	outcome->inconclusive = outcome->verdict != VERDICT_FAIL;
	return false;
}

void outcome_add_cpu(struct outcome *outcome, int cpu, const struct outcome *of_cpu)
{
	/* A known bug may excuse the test only if it explains every CPU that did not pass. */
	bool is_alike = outcome->verdict == VERDICT_PASS ||
			outcome->failure_symptom.kind == of_cpu->failure_symptom.kind;

	for (const struct sighting *one = of_cpu->sightings; one < of_cpu->sightings + of_cpu->sighting_count;
	     one++)
		outcome_saw(outcome, one->symptom, one->stage, "CPU %d: %s", cpu, one->message);
	if (weight_of(of_cpu) > weight_of(outcome)) {
		autofree char *message = xasprintf("CPU %d: %s", cpu, of_cpu->message);

		replace(outcome, of_cpu->verdict, of_cpu->stage, message);
		note_loss(outcome, of_cpu->loss);
	}
	if (verdict_is_failure(of_cpu->verdict) && weight_of(of_cpu) == weight_of(outcome))
		cpus_add(&outcome->failing_cpus, cpu);
	if (of_cpu->verdict != VERDICT_PASS)
		outcome->failure_symptom = is_alike ? of_cpu->failure_symptom : (struct symptom){ 0 };
}

void outcome_add_failure(struct outcome *outcome, enum verdict verdict, enum stage stage, const char *message)
{
	if (!verdict_is_failure(outcome->verdict)) {
		replace(outcome, verdict, stage, message);
	} else {
		outcome->loss = LOSS_NONE;
		outcome->also_failed.has[stage] |= stage != outcome->stage;
		outcome_detail(outcome, "%s: %s", stage_name(stage), message);
	}
}

void outcome_detail(struct outcome *outcome, const char *format, ...)
{
	FORMAT_LINE(line, format);

	size_t size = strlen(line) + 1;

	if (size > sizeof(outcome->details) - outcome->details_size)
		return;
	memcpy(outcome->details + outcome->details_size, line, size);
	outcome->details_size += size;
	outcome->detail_count++;
}

void outcome_unchecked_as(struct outcome *outcome, enum skip_kind kind, enum stage stage)
{
	if (!outcome->unchecked.has[stage] || kind < outcome->unchecked_kinds[stage])
		outcome->unchecked_kinds[stage] = kind;
	outcome->unchecked.has[stage] = true;
}

void outcome_unchecked(struct outcome *outcome, enum stage stage)
{
	outcome_unchecked_as(outcome, SKIP_UNTESTED, stage);
}

static void report_text(json_t *result, const char *key, const char *text)
{
	if (text && *text)
		json_object_set_new(result, key, json_text(text));
}

/* Takes over `list`. */
static void report_list(json_t *result, const char *key, json_t *list)
{
	if (json_array_size(list))
		json_object_set(result, key, list);
	json_decref(list);
}

void outcome_report_unchecked(const struct outcome *outcome, json_t *result)
{
	json_auto_t *kinds = json_object();

	for (enum stage stage = STAGE_NONE; stage < STAGES; stage++)
		if (outcome->unchecked.has[stage])
			report_text(kinds, stage_name(stage),
				    skip_kind_names[outcome->unchecked_kinds[stage]]);
	json_object_set_new(result, "unchecked", stage_set_to_json(&outcome->unchecked));
	if (json_object_size(kinds))
		json_object_set(result, "unchecked_kinds", kinds);
}

void outcome_report(const struct outcome *outcome, json_t *result)
{
	json_t *details = json_array(), *cpus = json_array();

	for (size_t at = 0; at < outcome->details_size; at += strlen(outcome->details + at) + 1)
		json_array_append_new(details, json_text(outcome->details + at));
	for (int cpu = -1; (cpu = cpus_next(&outcome->failing_cpus, cpu)) >= 0;)
		json_array_append_new(cpus, json_integer(cpu));
	result_set_verdict(result, outcome->verdict);
	report_text(result, "stage", stage_name(outcome->stage));
	report_text(result, "reason", outcome->reason);
	report_text(result, "message", outcome->message);
	if (outcome->verdict == VERDICT_SKIP)
		report_text(result, "skip_kind", skip_kind_names[outcome->skip_kind]);
	if (outcome->verdict == VERDICT_SKIP && outcome->inconclusive)
		json_object_set_new(result, "by_chance", json_true());
	outcome_report_unchecked(outcome, result);
	report_list(result, "also_failed", stage_set_to_json(&outcome->also_failed));
	report_list(result, "details", details);
	report_list(result, "failing_cpus", cpus);
}
