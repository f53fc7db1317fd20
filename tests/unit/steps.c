// SPDX-License-Identifier: GPL-2.0-or-later
/* Lists of steps, their statement and their draw, on two CPUs that reach an ETF and an ETR behind it. */
#include <errno.h>

#include "harness/steps/draw.h"
#include "tests/unit/boards.h"

#define SEEDS 40

static const struct traits traits = { .has_configuration = true,
				      .can_go_offline = { true, true },
				      .is_tmc = { true, true } };

static bool read_text(struct step_list *list, const char *text, struct error *error)
{
	static struct topology *topology;
	static route_list usable;

	if (!topology) {
		topology = clustered_board(1, 3);
		vec_for(route, &topology->routes)
			if (route->sink->kind != KIND_TPIU)
				vec_push(&usable, route);
	}
	return step_list_read(list, text, topology, &usable, error);
}

/* Of the last line, with each earlier one ending as it does in the order written. */
static struct forecast forecast_of(const char *text)
{
	struct forecast forecast = { .endings[0].state = state_at_rest() };
	struct step_list list;
	struct error error;

	CHECK_TEXT(read_text(&list, text, &error) ? "" : error.text, "");
	vec_for(line, &list.lines) {
		struct state before = forecast.endings[0].state;

		CHECK_EQUAL(forecast.hazards, 0);
		forecast = forecast_line(&list.cast, &traits, &before, line);
	}
	step_list_free(&list);
	return forecast;
}

static bool may_answer(const char *text, int first, int second)
{
	struct forecast forecast = forecast_of(text);

	CHECK_EQUAL(forecast.hazards, 0);
	return forecast_find(&forecast, (const int[]){ first, second });
}

static void check_refused(const char *text, const char *message)
{
	struct step_list list;
	struct error error;

	CHECK(!read_text(&list, text, &error));
	CHECK_CONTAINS(error.text, message);
	step_list_free(&list);
}

TEST(steps_read_as_people_type_them)
{
	struct step_list list;
	struct error error;

	CHECK(read_text(&list,
			"\xef\xbb\xbf# A race\r\n\r\n  OPEN Cpu2\tETR \r\nprovoke TMC-stuck-after-read\r\n"
			"sysfs-on cpu1 | start cpu2 At Branch 7 # here\r\n",
			&error));

	autofree char *text = step_list_text(&list);

	CHECK_TEXT(text,
		   "provoke tmc-stuck-after-read\nopen cpu2 etr\nsysfs-on cpu1 | start cpu2 at branch 7\n");
	step_list_free(&list);
}

TEST(a_wrong_step_is_refused_with_its_line)
{
	check_refused("idle\n\njump cpu0", "line 3: 'jump' is no step");
	check_refused("start", "expected a CPU");
	check_refused("start cpu7", "cpu7 has no route");
	check_refused("set cpu0\nset cpu1\nset cpu2", "only 2 CPUs");
	check_refused("select funnel0", "'funnel0' is no sink");
	check_refused("idle now", "one word too many");
	check_refused("set cpu0 | trace cpu1", "trace cannot race");
	check_refused("set cpu0 | set cpu1 at unlock 0", "expected 'at unlock N'");
	check_refused("provoke nothing", "no known bug");
	check_refused("# idle\n", "no step");
}

TEST(a_start_is_refused_by_whoever_has_its_tracer_or_sink)
{
	CHECK(may_answer("sysfs-on cpu0", EINVAL, 0));
	CHECK(may_answer("select etr\nsysfs-on cpu0\nsysfs-on cpu1", 0, 0));
	CHECK(may_answer("select etr\nsysfs-on cpu0\nopen cpu1 etr\nstart cpu1", EBUSY, 0));
	CHECK(may_answer("select etr\nsysfs-on cpu0\nopen cpu1 etr\nsysfs-off cpu0\nstart cpu1", 0, 0));
	CHECK(may_answer("open cpu0 etr\nopen cpu1 etr\nstart cpu0\nstart cpu1", 0, 0));
	CHECK(may_answer("open cpu0 etr | open cpu1 etr\nstart cpu0\nstart cpu1", EBUSY, 0));
	CHECK(may_answer(
		"select etf0\nsysfs-on cpu0\nsysfs-off cpu0\nopen-file etf0\nopen cpu1 etr\nstart cpu1",
		EBUSY, 0));
	CHECK(may_answer("select etr\noffline cpu1\nsysfs-on cpu1", ENODEV, 0));
	CHECK(!may_answer("select etr\noffline cpu1\nsysfs-on cpu1", 0, 0));
}

TEST(only_one_of_two_rivals_may_win)
{
	const char *modes = "select etr\nopen cpu1 etr\nsysfs-on cpu0 | start cpu1";
	const char *readers = "select etr\nsysfs-on cpu0\nopen-file etr | open-file etr";

	CHECK(may_answer(modes, 0, EBUSY) && may_answer(modes, EBUSY, 0) && may_answer(modes, EBUSY, EBUSY));
	CHECK(!may_answer(modes, 0, 0));
	CHECK(may_answer(readers, EBUSY, 0) && !may_answer(readers, 0, 0) &&
	      !may_answer(readers, EBUSY, EBUSY));
	CHECK(!may_answer("open cpu0 etr\nopen cpu1 etr\nstart cpu0 | start cpu1", EBUSY, EBUSY));
}

static void check_meets(const char *text, enum hazard hazard)
{
	CHECK(forecast_of(text).hazards & HAZARD_BIT(hazard));
}

TEST(the_steps_of_each_known_bug_are_a_hazard)
{
	check_meets("open cpu1 etf0\nstart cpu1\nselect etf0\nsysfs-on cpu0", HAZARD_ETF_WITHOUT_BUFFER);
	check_meets("open cpu1 etr\nstart cpu1\nselect etf0\nsysfs-on cpu0", HAZARD_LINK_AS_SINK);
	check_meets("select etf0\nsysfs-on cpu0\nopen cpu1 etr\nstart cpu1", HAZARD_SINK_AS_LINK);
	check_meets("select etr\nsysfs-on cpu0\nopen-file etr\nsysfs-off cpu0", HAZARD_STOP_WHILE_READ);
	check_meets("select etr\nsysfs-on cpu0 | open-file etr", HAZARD_START_RACES_READER);
	check_meets("open cpu0 etr\nopen cpu1 etr\nstart cpu0\nstop cpu0 | start cpu1",
		    HAZARD_START_RACES_STOP);
	check_meets("start cpu0", HAZARD_MAKES_NO_SENSE);
	check_meets("open cpu0 etr\nstart cpu0 | stop cpu0", HAZARD_UNSPECIFIED);
}

TEST(no_tracer_is_reset_while_a_cpu_is_offline)
{
	check_meets("offline cpu1\nreset cpu0", HAZARD_MAKES_NO_SENSE);
	CHECK(!forecast_of("offline cpu1\nonline cpu1\nreset cpu0").hazards);
}

TEST(a_hazard_is_avoided_unless_its_bug_is_fixed_or_provoked)
{
	char *name = "restore-after-disable";
	const name_list none = { 0 }, named = { &name, 1, 1 };
	const unsigned bit = HAZARD_BIT(HAZARD_REMOTE_STOP);

	CHECK(hazards_to_avoid(&(struct software_facts){ .kernel = "6.12.117" }, &none) & bit);
	CHECK(!(hazards_to_avoid(&(struct software_facts){ .kernel = "6.12.117" }, &named) & bit));
	CHECK(!(hazards_to_avoid(&(struct software_facts){ .kernel = "7.3.8" }, &none) & bit));
	CHECK(hazards_to_avoid(&(struct software_facts){ .kernel = "7.3.8", .declared_bugs = named }, &none) &
	      bit);
}

static char *drawn_text(step_list_writer *write, uint64_t seed)
{
	struct step_list list;
	struct error error;

	CHECK(read_text(&list, "open cpu0 etr\nopen cpu1 etf0", &error));
	list.lines.count = 0;
	write(&list, &traits, ~0U, seed);

	char *text = step_list_text(&list);

	step_list_free(&list);
	return text;
}

TEST(a_draw_follows_from_its_seed_reads_back_and_has_every_step)
{
	bool is_drawn[VERBS] = { 0 };

	for (uint64_t seed = 0; seed < SEEDS; seed++) {
		step_list_writer *write = seed % 2 ? draw_races : draw_sequence;
		autofree char *text = drawn_text(write, seed), *again = drawn_text(write, seed),
			      *other = drawn_text(write, seed + SEEDS);
		struct step_list list;
		struct error error;

		CHECK_TEXT(again, text);
		CHECK(strcmp(other, text) != 0);
		CHECK_TEXT(read_text(&list, text, &error) ? "" : error.text, "");

		autofree char *read_back = step_list_text(&list);

		CHECK_TEXT(read_back, text);
		vec_for(line, &list.lines)
			is_drawn[line->steps[0].verb] = true;
		step_list_free(&list);
	}
	for (enum verb verb = 0; verb < VERBS; verb++)
		CHECK_TEXT(is_drawn[verb] ? "" : verb_forms[verb].name, "");
}
