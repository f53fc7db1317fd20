// SPDX-License-Identifier: GPL-2.0-or-later
/* How evidence.json spells the facts that every case shares. A member added after a release is optional. */
#include <assert.h>
#include <unistd.h>

#include "base/text.h"
#include "harness/test/case.h"

#define EVIDENCE_FORMAT 1
#define OPTIONAL .optional = true

const char *const refused_step_names[] = {
	[REFUSED_OPEN] = "open",
	[REFUSED_FILTER] = "filter",
	[REFUSED_MAP] = "map",
	[REFUSED_ENABLE] = "enable",
	[REFUSED_ENABLE_SOURCE] = "enable_source",
	[REFUSED_READ] = "read",
	NULL,
};

static const char *const binding_names[] = {
	[BIND_TASK_ON_CPU] = "task-on-cpu",
	[BIND_TASK] = "task",
	[BIND_CPU] = "cpu",
	NULL,
};

/* clang-format off */
static const struct fact_table refusal_table = FACT_TABLE(struct refusal,
	FACT_OF(FACT_CHOICE, struct refusal, step, .choices = refused_step_names),
	FACT_AS(struct refusal, errnum, "errno"),
	FACT(struct refusal, aux_size, OPTIONAL),
	FACT(struct refusal, paranoid, OPTIONAL),
	FACT(struct refusal, locked_limit, OPTIONAL),
	FACT(struct refusal, cpu, OPTIONAL),
	FACT(struct refusal, events_open, OPTIONAL));

static const struct fact_table route_table = FACT_TABLE(struct route_facts,
	FACT(struct route_facts, cpu),
	FACT(struct route_facts, source),
	FACT(struct route_facts, sink),
	FACT(struct route_facts, seed),
	FACT(struct route_facts, pid, OPTIONAL),
	FACT(struct route_facts, sink_used, OPTIONAL));

static const struct fact_table workload_table = FACT_TABLE(struct workload_facts,
	FACT(struct workload_facts, version),
	FACT(struct workload_facts, steps),
	FACT(struct workload_facts, bursts),
	FACT(struct workload_facts, pace));

static const struct fact_table trial_table = FACT_TABLE(struct trial_facts,
	FACT(struct trial_facts, file),
	FACT(struct trial_facts, precedes, OPTIONAL),
	FACT(struct trial_facts, is_calibration, OPTIONAL),
	FACT_OF(FACT_CHOICE, struct trial_facts, binding, .choices = binding_names),
	FACT_OF(FACT_LIST, struct trial_facts, routes, .table = &route_table),
	FACT(struct trial_facts, sink_named),
	FACT(struct trial_facts, with_kernel),
	FACT(struct trial_facts, snapshot),
	FACT(struct trial_facts, capacity),
	FACT_OF(FACT_STRUCT, struct trial_facts, workload, .table = &workload_table),
	FACT_OF(FACT_POINTER, struct trial_facts, refusal, .table = &refusal_table, OPTIONAL),
	FACT_AS(struct trial_facts, other_trace_id, "stm_trace_id", OPTIONAL),
	FACT(struct trial_facts, bytes, OPTIONAL),
	FACT(struct trial_facts, flags, OPTIONAL),
	FACT(struct trial_facts, lost_records, OPTIONAL),
	FACT(struct trial_facts, aux_size, OPTIONAL),
	FACT(struct trial_facts, aux_peak, OPTIONAL),
	FACT(struct trial_facts, spun, OPTIONAL),
	FACT(struct trial_facts, sysfs_user, OPTIONAL));

static const struct fact_table recording_table = FACT_TABLE(struct pmu_recording_facts,
	FACT(struct pmu_recording_facts, label),
	FACT(struct pmu_recording_facts, file),
	FACT(struct pmu_recording_facts, pmu),
	FACT(struct pmu_recording_facts, terms),
	FACT_OF(FACT_POINTER, struct pmu_recording_facts, refusal, .table = &refusal_table, OPTIONAL),
	FACT(struct pmu_recording_facts, rounds, OPTIONAL),
	FACT(struct pmu_recording_facts, wakeup_bytes, OPTIONAL));

static const struct fact_table sampled_table = FACT_TABLE(struct sampled_facts,
	FACT(struct sampled_facts, version),
	FACT(struct sampled_facts, loop),
	FACT(struct sampled_facts, code),
	FACT(struct sampled_facts, data),
	FACT(struct sampled_facts, period),
	FACT(struct sampled_facts, counts_instructions));

static const struct fact_table tool_table = FACT_TABLE(struct tool_facts,
	FACT(struct tool_facts, name),
	FACT(struct tool_facts, status),
	FACT_AS(struct tool_facts, complaint, "stderr"));

static const struct fact_table retry_table = FACT_TABLE(struct retry_facts,
	FACT(struct retry_facts, seed),
	FACT(struct retry_facts, stage),
	FACT(struct retry_facts, message));

static const struct fact_table repeat_table = FACT_TABLE(struct repeat_commands,
	FACT(struct repeat_commands, csroute, OPTIONAL),
	FACT(struct repeat_commands, perf, OPTIONAL));

static const struct fact_table log_line_table = FACT_TABLE(struct log_line,
	FACT(struct log_line, level),
	FACT(struct log_line, text));

static const struct fact_table identity_table = FACT_TABLE(struct evidence,
	FACT(struct evidence, name),
	FACT(struct evidence, cpu, OPTIONAL),
	FACT(struct evidence, source, OPTIONAL),
	FACT(struct evidence, sink, OPTIONAL),
	FACT(struct evidence, sink_id, OPTIONAL),
	FACT(struct evidence, variant, OPTIONAL),
	FACT(struct evidence, seed),
	FACT(struct evidence, overflows, OPTIONAL),
	FACT(struct evidence, losses, OPTIONAL),
	FACT_OF(FACT_STRUCT, struct evidence, repeat, .table = &repeat_table, OPTIONAL),
	FACT(struct evidence, recorded_with, OPTIONAL),
	FACT(struct evidence, alone, OPTIONAL),
	FACT(struct evidence, left_out, OPTIONAL),
	FACT_OF(FACT_LIST, struct evidence, retries, .table = &retry_table, OPTIONAL));

static const struct fact_table evidence_table = FACT_TABLE(struct evidence,
	FACT(struct evidence, version),
	FACT_AS(struct evidence, software.kernel, "kernel", OPTIONAL),
	FACT_AS(struct evidence, software.perf, "perf", OPTIONAL),
	FACT_AS(struct evidence, software.declared_bugs, "declared_bugs", OPTIONAL),
	FACT_AS(struct evidence, software.quiet_checkers, "quiet_checkers", OPTIONAL),
	FACT(struct evidence, skip, OPTIONAL),
	FACT_OF(FACT_CHOICE, struct evidence, skip_kind, .choices = skip_kind_names, OPTIONAL),
	FACT(struct evidence, error, OPTIONAL),
	FACT(struct evidence, not_restored, OPTIONAL),
	FACT(struct evidence, redacted, OPTIONAL),
	FACT(struct evidence, saved_details, OPTIONAL),
	FACT_OF(FACT_MAP, struct evidence, trials, .table = &trial_table, OPTIONAL),
	FACT_OF(FACT_LIST, struct evidence, recordings, .table = &recording_table, OPTIONAL),
	FACT_OF(FACT_POINTER, struct evidence, sampled, .table = &sampled_table, OPTIONAL),
	FACT_OF(FACT_LIST, struct evidence, tools, .table = &tool_table, OPTIONAL),
	{ .key = "kernel_log", .type = FACT_LIST, .offset = offsetof(struct evidence, kernel_log.lines), .table = &log_line_table, OPTIONAL },
	FACT_AS(struct evidence, kernel_log.omitted, "kernel_log_omitted", OPTIONAL),
	FACT_AS(struct evidence, kernel_log.lost, "kernel_log_lost", OPTIONAL));

static const struct fact_table observations_table = FACT_TABLE(struct evidence,
	{ .key = "list", .type = FACT_LIST, .offset = offsetof(struct evidence, observations), .table = &observation_table, OPTIONAL });
/* clang-format on */

struct evidence *evidence_create(const struct test_case *test_case)
{
	struct evidence *evidence = xcalloc(1, sizeof(*evidence));

	evidence->test_case = test_case;
	evidence->cpu = -1;
	evidence->own_facts = test_case->facts ? xcalloc(1, test_case->facts->size) : NULL;
	return evidence;
}

void *evidence_own_facts(const struct evidence *evidence, const struct fact_table *table)
{
	assert(evidence->test_case->facts == table);
	return evidence->own_facts;
}

void evidence_free(struct evidence *evidence)
{
	if (!evidence)
		return;
	vec_for(file, &evidence->files) {
		close(file->fd);
		free(file->name);
	}
	vec_free(&evidence->files);
	if (evidence->own_facts)
		facts_release(evidence->test_case->facts, evidence->own_facts);
	facts_release(&identity_table, evidence);
	facts_release(&evidence_table, evidence);
	facts_release(&observations_table, evidence);
	free(evidence->own_facts);
	free(evidence->damage);
	free(evidence->early_outcome);
	free(evidence);
}

json_t *evidence_identity(const struct evidence *evidence)
{
	/* The name comes first for people who read the file. */
	json_t *json = json_pack("{s:s, s:s}", "name", "unnamed", "case", evidence->test_case->name);

	facts_write(&identity_table, evidence, json);
	if (!evidence->left_out)
		json_object_del(json, "left_out");
	return json;
}

json_t *evidence_to_json(const struct evidence *evidence)
{
	json_t *json = json_pack("{s:i}", "format", EVIDENCE_FORMAT);

	json_object_update_new(json, evidence_identity(evidence));
	facts_write(&evidence_table, evidence, json);
	facts_write(&observations_table, evidence, json);
	if (!evidence->skip)
		json_object_del(json, "skip_kind");
	if (!evidence->kernel_log.lines.count)
		json_object_set_new(json, "kernel_log",
				    evidence->kernel_log.readable ? json_array() : json_null());
	if (evidence->own_facts)
		facts_write(evidence->test_case->facts, evidence->own_facts, json);
	return json;
}

static bool read_observations(struct evidence *evidence, const json_t *json, struct error *error)
{
	/* Older evidence of a PTT has the list one level down. */
	if (!facts_read(&observations_table, evidence, json_object_get(json, "observations") ?: json, error))
		return false;
	if (!evidence->software.kernel)
		observations_migrate(&evidence->observations, evidence->test_case->name);
	return true;
}

struct evidence *evidence_read_facts(const struct test_case *test_case, const json_t *json)
{
	struct evidence *evidence = evidence_create(test_case);
	struct error problem;

	evidence->kernel_log.readable = json_is_array(json_object_get(json, "kernel_log"));
	if (!facts_read(&identity_table, evidence, json, &problem) ||
	    !facts_read(&evidence_table, evidence, json, &problem) ||
	    !read_observations(evidence, json, &problem) ||
	    (evidence->own_facts && !facts_read(test_case->facts, evidence->own_facts, json, &problem) &&
	     !evidence_is_abandoned(evidence)))
		evidence->damage = xstrdup(problem.text);
	return evidence;
}

struct evidence *evidence_from_json(const json_t *json, struct error *error)
{
	const struct test_case *test_case = case_find(member_text(json, "case"));

	if (member_number(json, "format", 0) != EVIDENCE_FORMAT)
		error_set(error, "not evidence of format %d; is it from a newer csroute?", EVIDENCE_FORMAT);
	else if (!test_case)
		error_set(error, "this csroute has no case '%s'", member_text(json, "case"));
	else
		return evidence_read_facts(test_case, json);
	return NULL;
}
