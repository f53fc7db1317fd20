// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/source/spe/spe.h"

#include <string.h>

/* perf's default. */
#define USUAL_PERIOD 4096

static char *unit_name(int cpu)
{
	return xasprintf("spe%d", cpu);
}

static void list_cpus(const struct scope *scope, test_list *tests)
{
	vec_for(pmu, &scope->topology->spe)
		for (int cpu = -1; (cpu = cpus_next(&pmu->cpus, cpu)) >= 0;)
			if (!scope_omits_unit(scope, cpu))
				vec_push(tests, (struct test){ .cpu = cpu,
							       .unit = pmu,
							       .target = xasprintf("cpu%d", cpu),
							       .part = unit_name(cpu),
							       .source_id = unit_name(cpu) });
}

const struct subject each_spe_cpu = { "cpu", &spe_source, list_cpus, false };

static void list_parts(const struct scope *scope, part_list *parts)
{
	struct machine_part absent = { .kind = "spe", .cpu = -1, .left_out = scope_omits_unit(scope, -1) };

	vec_for(pmu, &scope->topology->spe) {
		for (int cpu = -1; (cpu = cpus_next(&pmu->cpus, cpu)) >= 0;)
			vec_push(parts, (struct machine_part){ .kind = "spe",
							       .name = unit_name(cpu),
							       .cpu = cpu,
							       .left_out = scope_omits_unit(scope, cpu) });
		if (!cpus_count(&pmu->cpus))
			absent.missing = "an SPE PMU names no CPU";
	}
	vec_for(finding, &scope->topology->findings)
		if (strcmp(finding->code, "no-spe") == 0)
			absent.missing = "the core has SPE, and the kernel has no driver for it";
	if (absent.missing) {
		absent.name = xstrdup("spe");
		vec_push(parts, absent);
	}
}

static bool has_pmu(const struct topology *topology)
{
	return topology->spe.count;
}

static bool choose_event(const struct topology *topology, const struct event_request *request,
			 struct event_choice *choice, struct error *error)
{
	vec_for(pmu, &topology->spe) {
		for (int cpu = -1; (cpu = cpus_next(&pmu->cpus, cpu)) >= 0;) {
			if (request->cpu < 0 ? cpus_has(&request->allowed, cpu) : cpu == request->cpu) {
				*choice =
					(struct event_choice){ .pmu = pmu->name,
							       .terms = xstrdup(request->terms ?: "jitter=1"),
							       .cpu = cpu,
							       .period = request->period ?: USUAL_PERIOD };
				return true;
			}
		}
	}
	return error_set(error, "--spe: that CPU has no SPE; see 'csroute paths'");
}

static bool blame(const json_t *result, char **id, char **description)
{
	int cpu = (int)member_number(result, "cpu", -1);

	if (cpu < 0)
		return false;
	*id = unit_name(cpu);
	*description = xasprintf("the SPE unit of CPU %d", cpu);
	return true;
}

const struct source spe_source = {
	.name = "SPE",
	.list_parts = list_parts,
	.capture_kind = CAPTURE_SPE,
	.auxtrace_info_words = 2,
	.has_pmu = has_pmu,
	.choose_event = choose_event,
	.blame = blame,
};
REGISTER_SOURCE(spe_source);
