// SPDX-License-Identifier: GPL-2.0-or-later
/* The findings of `csroute doctor`, as a test. The plan adds one more for each part that is missing. */
#include "harness/harness.h"

#define FINDINGS_SHOWN 20

struct finding_facts {
	enum severity severity;
	char *code, *device;
	int cpu;
	char *message, *cause, *advice;
};

struct graph_facts {
	VEC(struct finding_facts) findings;
	bool has_pmu, needs_no_coresight;
	long long usable_routes;
};

/* clang-format off */
static const struct fact_table finding_table = FACT_TABLE(struct finding_facts,
	FACT_OF(FACT_CHOICE, struct finding_facts, severity, .choices = severity_names),
	FACT(struct finding_facts, code),
	FACT(struct finding_facts, device, .optional = true),
	FACT(struct finding_facts, cpu, .optional = true),
	FACT(struct finding_facts, message),
	FACT(struct finding_facts, cause),
	FACT(struct finding_facts, advice));

CASE_FACTS(struct graph_facts,
	FACT_OF(FACT_LIST, struct graph_facts, findings, .table = &finding_table),
	FACT(struct graph_facts, has_pmu),
	FACT(struct graph_facts, needs_no_coresight, .optional = true),
	FACT(struct graph_facts, usable_routes));
/* clang-format on */

static void record(const struct test *test, struct evidence *evidence)
{
	const struct topology *topology = test->topology;
	struct graph_facts *graph = facts_of(evidence);

	vec_for(finding, &topology->findings)
		vec_push(&graph->findings,
			 (struct finding_facts){ finding->severity, xstrdup(finding->code),
						 finding->device ? xstrdup(finding->device) : NULL,
						 finding->cpu, xstrdup(finding->message),
						 xstrdup(finding->cause), xstrdup(finding->advice) });
	graph->has_pmu = machine_can_trace(topology);
	graph->needs_no_coresight =
		topology_needs_no_coresight(topology) || topology_needs_no_tracer(topology);
	graph->usable_routes = (long long)test->usable->count;
}

static void judge(const struct evidence *evidence, struct outcome *outcome)
{
	const struct graph_facts *graph = facts_of(evidence);
	const struct finding_facts *fault = NULL, *obstacle = NULL;

	if (evidence->cpu >= 0) {
		outcome_fail(outcome, STAGE_STRICT,
			     "CPU %d has no tracer, and --expect does not declare that", evidence->cpu);
		return;
	}
	vec_for(finding, &graph->findings) {
		/* These are about this user, and say nothing against the board. */
		bool ours = strcmp(finding->code, "no-permission") == 0 ||
			    strcmp(finding->code, "locked-memory") == 0;

		if (finding->severity == SEVERITY_ERROR && ours)
			obstacle = obstacle ?: finding;
		else if (finding->severity == SEVERITY_ERROR)
			fault = fault ?: finding;
		if (finding->severity != SEVERITY_NOTE && outcome->detail_count < FINDINGS_SHOWN)
			outcome_detail(outcome, "%s %s: %s", severity_names[finding->severity], finding->code,
				       finding->message);
	}
	if (fault ?: obstacle)
		outcome_detail(outcome, "%s %s", (fault ?: obstacle)->cause, (fault ?: obstacle)->advice);
	if (!graph->has_pmu)
		outcome_skip(outcome, "no trace PMU");
	else if (fault)
		outcome_fail(outcome, STAGE_TOPOLOGY, "%s", fault->message);
	else if (obstacle)
		outcome_error(outcome, STAGE_TOPOLOGY, "%s", obstacle->message);
	/* A sound graph alone must not make a run green that recorded nothing. */
	else if (!graph->usable_routes)
		outcome_skip_as(outcome, graph->needs_no_coresight ? SKIP_NOT_APPLICABLE : SKIP_UNTESTED,
				"no route to record through");
}

static const struct test_case topology = {
	.name = "topology",
	.purpose = "the graph has none of the errors that doctor finds",
	.phase = PHASE_TOPOLOGY,
	.by_default = true,
	.over = &whole_machine,
	.reports_gaps = true,
	.facts = &facts_table,
	.record = record,
	.judge = judge,
};
REGISTER_CASE(topology);
