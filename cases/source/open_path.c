// SPDX-License-Identifier: GPL-2.0-or-later
/* Software cannot make a static TPDM or a dummy source send, nor read a dummy sink. Their paths can still
 * open. */
#include "harness/harness.h"

static void observe_funnels(const struct route *route, bool open, struct evidence *evidence)
{
	vec_for(link, &route->links)
		if (device_has((*link)->to, "funnel_ctrl") && (*link)->in >= 0 && (*link)->in < 8)
			observe_text(evidence, open ? "open" : "closed",
				     device_number((*link)->to, "funnel_ctrl") >> (*link)->in & 1 ? "open"
												  : "closed",
				     "port %d of %s %s", (*link)->in, (*link)->to->label,
				     open ? "while the source is enabled" : "afterwards");
}

static void observe_static_id(const struct sender *sender)
{
	const struct device *source = sender->route->source;
	long long id = arrival_facts_of(sender->evidence)->senders.items[sender->index].trace_id;
	uint32_t stated;

	if (id && device_property(source, "arm,static-trace-id", &stated))
		observe_number(sender->evidence, stated, id, "traceid of %s, which firmware fixes",
			       source->label);
}

/* The second time shows that the first has let go of everything. */
static void record(const struct test *test, struct evidence *evidence)
{
	struct sender sender;

	if (!sysfs_is_idle(test->topology, evidence))
		return;
	for (int round = 0; round < 2 && sender_open(&sender, test->route, evidence); round++) {
		observe_funnels(test->route, true, evidence);
		observe_static_id(&sender);
		if (round && test->sink->kind != KIND_DUMMY)
			sender_read(&sender, ARRIVAL_UNASKED, "while the source was enabled");
		sender_close(&sender);
		observe_funnels(test->route, false, evidence);
	}
}

static void judge(const struct evidence *evidence, struct outcome *outcome)
{
	judge_arrivals(evidence, outcome);
	if (!outcome_is_open(outcome))
		return;
	outcome_detail(
		outcome, "the path opens and closes; that is all that can be shown, since software cannot %s",
		arrival_facts_of(evidence)->readings.count ? "make this source send" : "read this sink");
	outcome_unchecked_as(outcome, SKIP_NOT_APPLICABLE, STAGE_DATA);
}

static const struct test_case open_path = {
	.name = "open-path",
	.purpose = "the path of a static TPDM, a dummy source or a dummy sink opens and closes; no data is "
		   "checked",
	.phase = PHASE_SYSFS,
	.by_default = true,
	.disturbs = DISTURBS_SYSFS,
	.actions = ACTION_SYSFS_SESSION,
	.over = &each_silent_route,
	.lacking = "no static TPDM, dummy source or dummy sink",
	.skips_only_by_name = true,
	.facts = &arrival_facts_table,
	.record = record,
	.judge = judge,
};
REGISTER_CASE(open_path);
