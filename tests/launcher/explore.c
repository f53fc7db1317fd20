// SPDX-License-Identifier: GPL-2.0-or-later
/* Experiments: narrowing and shrinking them, the graphs that they draw, and the known bugs that they meet. */
#include <libfdt.h>
#include <string.h>

#include "base/random.h"
#include "fixtures/vboard/launcher/explore/known_findings.h"
#include "fixtures/vboard/launcher/explore/setup.h"
#include "fixtures/vboard/launcher/explore/shrink.h"
#include "fixtures/vboard/launcher/run/run.h"
#include "tests/unit/unit.h"

#define LINES 24

static char *text_of(const struct experiment *experiment)
{
	static char text[1024];

	*text = '\0';
	vec_for(line, &experiment->lines)
		snprintf(strchr(text, '\0'), sizeof(text) - strlen(text), "%s;", line->text);
	return text;
}

static bool has_both(const struct experiment *experiment, void *context)
{
	const unsigned *needed = context;
	autofree char *first = xasprintf("append %u;", needed[0]),
		      *second = xasprintf("append %u;", needed[1]);

	return strstr(text_of(experiment), first) && strstr(text_of(experiment), second);
}

TEST(shrinking_leaves_the_lines_that_matter)
{
	uint64_t random = 1;

	for (int round = 0; round < 100; round++) {
		unsigned first = random_below(&random, LINES - 1);
		unsigned needed[] = { first, first + 1 + random_below(&random, LINES - 1 - first) };
		autofree char *expected =
			xasprintf("board juno;append %u;append %u;run route;", needed[0], needed[1]);
		struct experiment experiment = { 0 };

		experiment_add(&experiment, "board juno");
		for (unsigned i = 0; i < LINES; i++)
			experiment_add(&experiment, "append %u", i);
		experiment_add(&experiment, "run route");
		experiment_shrink(&experiment, has_both, needed, 1000);
		CHECK_TEXT(text_of(&experiment), expected);
	}
}

TEST(a_test_becomes_the_line_that_gives_it)
{
	char *tests[] = { "failure.perf.20070000-etr.kmalloc-2.tmc_alloc_etr_buf.3",
			  "route.cpu0.20070000-etr" };
	struct experiment experiment = { 0 };

	experiment_add(&experiment, "board juno");
	experiment_add(&experiment, "fail * in *");
	experiment_add(&experiment, "run route");
	experiment_add(&experiment, "acpi");

	struct experiment narrow = experiment_with_tests(&experiment, tests, ARRAY_SIZE(tests));

	CHECK_TEXT(text_of(&narrow),
		   "board juno;acpi;fail kmalloc-2 in tmc_alloc_etr_buf during perf.20070000-etr time 3;"
		   "run route.cpu0.20070000-etr;");
}

static const char *bug_of(const char *line, const char *failure, const char *release)
{
	struct experiment experiment = { 0 };

	experiment_add(&experiment, "%s", line);
	return known_finding_of(&experiment, &(struct failure){ .line = (char *)failure }, release,
				&(struct options){ 0 })
			       .bug
		       ?: "none";
}

TEST(a_known_bug_needs_both_its_line_and_its_failure)
{
	static const char line[] = "fail wait in etm4_enable_trace_unit during perf.20070000-etr time 1";
	static const char failure[] = "rule back-pressure, device /funnel@220c0000: stalled";

	CHECK_TEXT(bug_of(line, failure, "6.12.117"), "tracer-runs-after-timeout");
	CHECK_TEXT(bug_of(line, "rule run-to-the-end: the guest panicked", "6.12.117"), "none");
	CHECK_TEXT(bug_of("fail wait in etm4_disable_trace_unit during perf.x time 1", failure, "6.12.117"),
		   "none");
	CHECK_TEXT(bug_of(line, failure, NULL), "none");
}

static void take(struct setup *setup, const char *keyword, name_list words)
{
	struct error error;

	CHECK(keyword_of(keyword)->take(setup, &words, &error));
}

#define WORDS(...)                                                                                           \
	(name_list)                                                                                          \
	{                                                                                                    \
		(char *[]){ __VA_ARGS__ }, ARRAY_SIZE(((char *[]){ __VA_ARGS__ })), 0                        \
	}

/* The path of the endpoint at the link's other end, after making sure that it points back. */
static const char *peer_of(const void *tree, const char *path)
{
	static char peer_path[256];
	int node = fdt_path_offset(tree, path);
	int peer =
		fdt_node_offset_by_phandle(tree, fdt32_ld(fdt_getprop(tree, node, "remote-endpoint", NULL)));

	CHECK_EQUAL(fdt32_ld(fdt_getprop(tree, peer, "remote-endpoint", NULL)), fdt_get_phandle(tree, node));
	fdt_get_path(tree, peer, peer_path, sizeof(peer_path));
	return peer_path;
}

TEST(new_devices_go_between_a_node_and_what_it_fed)
{
	struct setup setup = { 0 };

	take(&setup, "board", WORDS("check-juno"));
	take(&setup, "insert", WORDS("funnel", "21000000", "after", "/etm@23040000", "port", "6"));
	take(&setup, "branch", WORDS("etb10", "21020000", "after", "/funnel@21000000"));
	CHECK_TEXT(peer_of(setup.tree, "/etm@23040000/out-ports/port/endpoint"),
		   "/funnel@21000000/in-ports/port@6/endpoint");
	CHECK_TEXT(peer_of(setup.tree, "/funnel@21000000/out-ports/port@0/endpoint"),
		   "/replicator@21030000/in-ports/port@0/endpoint");
	CHECK_TEXT(peer_of(setup.tree, "/replicator@21030000/out-ports/port@0/endpoint"),
		   "/funnel@20040000/in-ports/port@5/endpoint");
	CHECK_TEXT(peer_of(setup.tree, "/replicator@21030000/out-ports/port@1/endpoint"),
		   "/etb10@21020000/in-ports/port@0/endpoint");
}
