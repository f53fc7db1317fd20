// SPDX-License-Identifier: GPL-2.0-or-later
/* A run's account of the machine, as a reader is told it. */
#include <string.h>

#include "base/text.h"
#include "results/results.h"

#define PARTS_SHOWN 8

static const char *const status_names[PART_STATUSES] = {
	[PART_PASSED] = "passed",         [PART_FAILED] = "failed",
	[PART_DECLARED] = "declared",     [PART_UNTESTED] = "untested",
	[PART_LEFT_OUT] = "left-out",     [PART_NO_CASE] = "no-case",
	[PART_UNMET_NEED] = "unmet-need", [PART_NOT_APPLICABLE] = "not-applicable",
};

const char *part_status_name(enum part_status status)
{
	return status_names[status];
}

/* Parts that share a reason share a line. */
static json_t *names_by_reason(const json_t *account, const char *status)
{
	json_t *groups = json_object(), *part;
	size_t i;

	json_array_foreach(account, i, part) {
		const char *reason = member_text(part, "reason");

		if (strcmp(member_text(part, "status"), status) != 0)
			continue;
		if (!json_object_get(groups, reason))
			json_object_set_new(groups, reason, json_array());
		json_array_append_new(
			json_object_get(groups, reason),
			json_sprintf("%s %s", member_text(part, "kind"), member_text(part, "name")));
	}
	return groups;
}

void account_facts(const json_t *run, fact_visitor *visit, void *context)
{
	for (int status = 0; status < PART_STATUSES; status++) {
		json_auto_t *groups = names_by_reason(json_object_get(run, "account"), status_names[status]);
		const char *reason;
		json_t *names;

		json_object_foreach(groups, reason, names) {
			autofree char *list = list_text(names, PARTS_SHOWN);
			autofree char *text = *reason ? xasprintf("%s (%s)", list, reason) : xstrdup(list);

			visit(context, status_names[status], text);
		}
	}
}
