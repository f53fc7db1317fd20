// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/run/spoilers.h"

#include "harness/machine/devices.h"
#include "harness/run/excuse.h"
#include "harness/run/order.h"

struct encounter {
	const struct known_bug *bug;
	const struct device *device; /* NULL if the bug needs none */
	bool panics;
};

static const struct device *device_met(const struct test *test, enum device_kind kind)
{
	vec_for(entry, &test->topology->devices) {
		const struct device *device = *entry;

		if (device->kind == kind &&
		    (test_actions(test) & ACTION_ON_EVERY_ROUTE || test->unit == device ||
		     (test->route && route_place_of(test->route, device))))
			return device;
	}
	return NULL;
}

static bool kernel_may_have(const struct known_bug *bug, const struct software_facts *software)
{
	return bug_is_declared(bug, software) || known_bug_may_be_in(bug, software->kernel);
}

static bool would_panic(const struct known_bug *bug, const struct spoiler_rules *rules)
{
	for (const struct report_signature *report = bug->reports; report->kind; report++)
		if (rules->fatal_reports & 1U << report->kind)
			return true;
	return false;
}

static enum spoilage spoilage_of(const struct known_bug *bug, const struct spoiler_rules *rules)
{
	return !bug || (bug->spoils == SPOILS_CHECKERS && !rules->has_lockdep) ? SPOILS_NOTHING : bug->spoils;
}

/* The bug that does most harm, of those that the test would meet. */
static struct encounter worst_encounter(const struct test *test, const struct spoiler_rules *rules)
{
	struct encounter worst = { 0 };
	unsigned actions = test->skip ? 0 : test_actions(test);

	for (const struct known_bug *bug = known_bugs; actions && bug->name && !worst.panics; bug++) {
		bool panics = would_panic(bug, rules);

		if (!(bug->met_by & actions) || !kernel_may_have(bug, rules->software) ||
		    (!panics && spoilage_of(bug, rules) <= spoilage_of(worst.bug, rules)))
			continue;

		const struct device *device = bug->met_on ? device_met(test, bug->met_on) : NULL;

		if (device || !bug->met_on)
			worst = (struct encounter){ bug, device, panics };
	}
	return worst;
}

static char *describe(struct encounter encounter, bool needs_own_boot)
{
	const char *bug = encounter.bug->name,
		   *victim = encounter.device ? encounter.device->id : "its route";

	if (encounter.panics || encounter.bug->spoils == SPOILS_MACHINE)
		return xasprintf("the known bug %s would make this kernel panic", bug);
	if (needs_own_boot)
		return xasprintf("it needs a boot of its own, since the known bug %s breaks %s", bug, victim);
	return xasprintf("the known bug %s would break %s until the next boot", bug, victim);
}

static void hold_back(struct test *test, struct encounter encounter, bool needs_own_boot, name_list *reasons)
{
	char *reason = describe(encounter, needs_own_boot);

	vec_push(reasons, reason);
	test->skip = reason;
	test->skip_kind = SKIP_UNMET_NEED;
	test->held_back_by = encounter.bug->name;
	test->needs_own_boot = test->left_out = needs_own_boot;
}

void plan_around_spoilers(test_list *tests, const struct spoiler_rules *rules, name_list *reasons)
{
	autofree size_t *ranks = xcalloc(tests->count, sizeof(*ranks));
	bool breaks_a_route = false;

	for (size_t i = 0; i < tests->count; i++) {
		struct encounter encounter = worst_encounter(&tests->items[i], rules);
		enum spoilage spoils = spoilage_of(encounter.bug, rules);

		if (encounter.panics || (spoils >= SPOILS_ROUTE && !rules->may_spoil)) {
			hold_back(&tests->items[i], encounter, false, reasons);
		} else if (spoils == SPOILS_ROUTE && breaks_a_route) {
			hold_back(&tests->items[i], encounter, true, reasons);
		} else {
			ranks[i] = spoils;
			tests->items[i].spoils_devices = spoils >= SPOILS_HELPER;
			breaks_a_route |= spoils == SPOILS_ROUTE;
		}
	}
	order_by_rank(tests, ranks);
}
