// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/source/ptt/ptt.h"

#include <string.h>

#include "harness/decode/ptt/ptt.h"

/* Spelled as a device's id is. */
static char *filter_name(const struct ptt_filter *filter)
{
	char *name = xstrdup(filter->address);

	for (char *at = name; (at = strpbrk(at, ".:"));)
		*at = '-';
	return name;
}

static void list_filters(const struct scope *scope, test_list *tests)
{
	if (scope_omits_unit(scope, -1))
		return;
	vec_for(pmu, &scope->topology->ptt) {
		vec_for(filter, &pmu->filters)
			vec_push(tests, (struct test){ .cpu = -1,
						       .unit = filter,
						       .target = filter_name(filter),
						       .part = filter_name(filter),
						       .source_id = xstrdup(pmu->name) });
		if (pmu->filters.count)
			vec_push(tests, (struct test){ .cpu = -1,
						       .unit = pmu,
						       .target = xstrdup(pmu->name),
						       .part = xstrdup(pmu->name),
						       .source_id = xstrdup(pmu->name) });
	}
}

const struct subject each_ptt_filter = { "filter", &ptt_source, list_filters, false };

const struct ptt_pmu *test_ptt_pmu(const struct test *test)
{
	vec_for(pmu, &test->topology->ptt)
		if (test->source_id && strcmp(pmu->name, test->source_id) == 0)
			return pmu;
	return NULL;
}

const struct ptt_filter *test_ptt_filter(const struct test *test)
{
	return test->unit == test_ptt_pmu(test) ? NULL : test->unit;
}

static void list_parts(const struct scope *scope, part_list *parts)
{
	vec_for(pmu, &scope->topology->ptt) {
		struct machine_part part = { .kind = "ptt",
					     .cpu = -1,
					     .left_out = scope_omits_unit(scope, -1) };

		vec_for(filter, &pmu->filters) {
			part.name = filter_name(filter);
			vec_push(parts, part);
		}
		part.name = xstrdup(pmu->name);
		part.missing = pmu->filters.count ? NULL : "a PTT shows no filter";
		vec_push(parts, part);
	}
}

static bool has_pmu(const struct topology *topology)
{
	return topology->ptt.count;
}

/* lspci leaves out the domain. */
static bool has_address(const struct ptt_filter *filter, const char *address)
{
	autofree char *in_domain_0 = xasprintf("0000:%s", address);

	return strcasecmp(filter->address, address) == 0 || strcasecmp(filter->address, in_domain_0) == 0;
}

/* Terms add up, and the driver insists on a type. */
static char *terms_for(const struct ptt_filter *filter, const char *terms)
{
	int every_type = TLP_POSTED | TLP_NON_POSTED | TLP_COMPLETION;

	return xasprintf("filter=%#x,type=%d,%s", filter->value, strstr(terms, "type") ? 0 : every_type,
			 terms);
}

static bool choose_event(const struct topology *topology, const struct event_request *request,
			 struct event_choice *choice, struct error *error)
{
	vec_for(pmu, &topology->ptt) {
		vec_for(filter, &pmu->filters) {
			if (!has_address(filter, request->address))
				continue;
			*choice = (struct event_choice){
				.pmu = pmu->name,
				.terms = terms_for(filter, request->terms ?: ""),
				.cpu = request->cpu < 0 ? cpus_next(&request->allowed, -1) : request->cpu,
				.follows_no_task = true,
				.event_cpu = pmu->cpu,
				.aux_size = PTT_AUX_SIZE,
			};
			return true;
		}
	}
	return error_set(
		error,
		"--ptt '%s': no PTT has a filter for that PCI address; as root, 'csroute paths' lists them",
		request->address);
}

static bool blame(const json_t *result, char **id, char **description)
{
	const char *pmu = member_text(result, "source");

	if (!*pmu)
		return false;
	*id = xstrdup(pmu);
	*description = xasprintf("the PTT %s", pmu);
	return true;
}

const struct source ptt_source = {
	.name = "PTT",
	.list_parts = list_parts,
	.capture_kind = CAPTURE_PTT,
	.auxtrace_info_words = 1,
	.stimulus_option = "--ptt-stimulus",
	.has_pmu = has_pmu,
	.choose_event = choose_event,
	.blame = blame,
};
REGISTER_SOURCE(ptt_source);
