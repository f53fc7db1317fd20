// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/steps/play.h"

#include <errno.h>
#include <string.h>

#include "harness/check/steps_check.h"
#include "harness/machine/devices.h"
#include "harness/record/driver_state.h"
#include "harness/record/sysfs_mode.h"
#include "harness/steps/collect.h"
#include "harness/steps/race.h"
#include "harness/workload/process.h"

#define LOG_FILE "answers.txt"
/* Where nothing holds a CPU, a race without a place is left to luck this often. */
#define ROUNDS_OF_LUCK 16
#define MOST_ROUNDS 100
#define TMC_CAPTURE_ENABLED 0x1
#define TMC_FORMATTER_STOPPED 0x2

struct player {
	const struct step_list *list;
	struct bench bench;
	struct racer *racer;
	struct state state;
	struct steps_facts *facts;
	unsigned avoided, of_bugs;
	unsigned met; /* the hazards of known bugs that have been provoked */
	bool went_wrong;
	const struct line *reached; /* the last of the list's that has been played */
	int log;

	/* Of the line being played. */
	const struct line *line;
	char *where;
	int answers[LANES];
	bool was_held;
};

static bool goes_on(const struct player *player)
{
	return !player->went_wrong && !evidence_is_abandoned(player->bench.evidence);
}

/* There are thousands of answers, so only a wrong one becomes an observation. The state is then unknown. */
static void expect(struct player *player, enum observation_kind kind, const char *expected, const char *seen,
		   const char *what)
{
	if (strcmp(expected, seen) == 0)
		return;
	observe_text(player->bench.evidence, expected, seen, "%s '%s'", what, player->where);
	observation_set_key(player->bench.evidence, kind, player->met ? hazard_words(player->met) : "",
			    MOMENT_AMONG_STEPS);
	player->went_wrong = true;
}

static const char *answer_text(int answer)
{
	if (!answer)
		return "success";
	/* A driver may let one of the kernel's own codes out, such as ENOTSUPP. */
	return answer == ANY_REFUSAL ? "any error" : strerrorname_np(answer) ?: strerror(answer);
}

static char *answers_text(const struct line *line, const int answers[LANES])
{
	return line->is_race ? xasprintf("%s | %s", answer_text(answers[0]), answer_text(answers[1]))
			     : xstrdup(answer_text(answers[0]));
}

static void report_wrong_answers(struct player *player, const struct forecast *forecast, const char *seen)
{
	autofree char *expected = answers_text(player->line, forecast->endings[0].answers);

	for (int i = 1; i < forecast->count; i++) {
		autofree char *earlier = expected,
			      *next = answers_text(player->line, forecast->endings[i].answers);

		expected = xasprintf("%s, or %s", earlier, next);
	}
	expect(player, OBSERVED_STEP_ANSWER, expected, seen, "the answer to");
}

static const char *capture_state(const struct device *sink, bool is_tmc)
{
	if (!(device_number(sink, "mgmt/ctl") & TMC_CAPTURE_ENABLED))
		return SINK_IS_DISABLED;
	return is_tmc && device_number(sink, "mgmt/ffsr") & TMC_FORMATTER_STOPPED ? SINK_IS_STOPPED
										  : SINK_IS_CAPTURING;
}

static void observe_sink(struct player *player, int index)
{
	const struct device *sink = player->list->cast.sinks[index];
	const struct state *state = &player->state;
	bool is_tmc = player->bench.traits.is_tmc[index];
	bool captures = user_of_sink(state, index) && !(is_tmc && state->firm.is_being_read[index]);
	autofree char *what = xasprintf("%s after", sink->label);

	/* Linux 7.3 disables a link while its CPU idles. */
	if (sink->kind != KIND_SMB && sink->kind != KIND_TRBE &&
	    !sink_is_a_link(&player->list->cast, state, index))
		expect(player, OBSERVED_CAPTURE, captures ? SINK_IS_CAPTURING : SINK_IS_DISABLED,
		       capture_state(sink, is_tmc), what);
}

static void observe_devices(struct player *player)
{
	const struct cast *cast = &player->list->cast;

	for (int lane = 0; lane < LANES && cast->tracers[lane]; lane++) {
		autofree char *what = xasprintf("enable_source of %s after", cast->tracers[lane]->label);

		expect(player, OBSERVED_OTHER, player->state.firm.lanes[lane].user == USER_SYSFS ? "1" : "0",
		       device_is_enabled(cast->tracers[lane]) ? "1" : "0", what);
	}
	for (int sink = 0; sink < cast->sink_count; sink++)
		observe_sink(player, sink);
}

static void take_step(void *context, int index)
{
	struct player *player = context;
	const struct step *step = &player->line->steps[index];

	if (step->verb != VERB_TRACE) {
		player->answers[index] = bench_take(&player->bench, step);
		return;
	}

	autofree char *label = xasprintf(STEP_TRIAL "%lld", ++player->facts->traces);

	collect_trace_of(&player->bench, &player->state, step->lane, label);
}

static void take_line(struct player *player)
{
	const struct cast *cast = &player->list->cast;
	const struct line *line = player->line;
	int lane = lane_to_run_on(cast, &player->state, line, 0);

	player->answers[0] = player->answers[1] = 0;
	player->was_held = false;
	if (!process_pin(0, cast->cpus[lane]))
		evidence_error(player->bench.evidence, "cannot run on CPU %d: %m", cast->cpus[lane]);
	else if (line->is_race)
		player->was_held =
			race_run(player->racer, &(struct race){ take_step, player, cast->cpus[!lane],
								line->kind, line->place });
	else
		take_step(player, 0);
	player->facts->races += line->is_race;
	player->facts->holds += player->was_held;
}

/* A cpuset or the firmware may keep a CPU online, and the drivers have no say in that. */
static bool cpu_stayed_online(struct player *player)
{
	for (int i = 0; i <= player->line->is_race; i++)
		if (player->line->steps[i].verb == VERB_OFFLINE && player->answers[i] == EPERM)
			return !evidence_needs(
				player->bench.evidence,
				"the CPU cannot go offline; leave that out with --except hotplug");
	return false;
}

static void note_trace_ids(struct player *player, const struct state *next)
{
	for (int lane = 0; lane < LANES; lane++)
		if (next->firm.lanes[lane].user == USER_SYSFS &&
		    player->state.firm.lanes[lane].user != USER_SYSFS)
			player->bench.trace_ids[lane] =
				device_number(player->list->cast.tracers[lane], "mgmt/trctraceid");
}

/* False if the line was passed over. */
static bool play_line(struct player *player, const struct line *line)
{
	struct forecast forecast =
		forecast_line(&player->list->cast, &player->bench.traits, &player->state, line);
	autofree char *text = line_text(&player->list->cast, line);

	if (forecast.hazards & player->avoided) {
		dprintf(player->log, "%s  # passed over: %s\n", text,
			hazard_words(forecast.hazards & player->avoided));
		return false;
	}
	player->line = line;
	player->where = text;
	player->met |= forecast.hazards & player->of_bugs;
	dprintf(player->log, "%s", text);
	take_line(player);

	const struct finish *ending = forecast_find(&forecast, player->answers);
	autofree char *seen = answers_text(line, player->answers);

	dprintf(player->log, "  # %s%s\n", seen, player->was_held ? ", held" : "");
	if (cpu_stayed_online(player) || !goes_on(player))
		return true;
	if (!ending) {
		report_wrong_answers(player, &forecast, seen);
		return true;
	}
	note_trace_ids(player, &ending->state);
	player->state = ending->state;
	bench_settle(&player->bench, &player->state);
	if (line->is_race || line->steps[0].verb == VERB_CLOSE_FILE || line->steps[0].verb == VERB_IDLE)
		observe_devices(player);
	return true;
}

static void play_if(struct player *player, bool condition, enum verb verb, int lane, int sink)
{
	if (condition && goes_on(player))
		play_line(player, &(struct line){ .steps = { { verb, lane, sink } } });
}

static void wind_down(struct player *player)
{
	struct state *state = &player->state;
	int sinks = player->list->cast.sink_count;

	for (int sink = 0; sink < sinks; sink++) {
		play_if(player, state->firm.is_being_read[sink], VERB_CLOSE_FILE, NONE, sink);
		play_if(player, state->firm.is_selected[sink], VERB_DESELECT, NONE, sink);
	}
	play_if(player, state->firm.is_configured, VERB_UNCONFIGURE, NONE, NONE);
	for (int lane = 0; lane < LANES; lane++) {
		play_if(player, state->firm.lanes[lane].is_offline, VERB_ONLINE, lane, NONE);
		play_if(player, state->firm.lanes[lane].user == USER_SYSFS, VERB_SYSFS_OFF, lane, NONE);
		play_if(player, state->firm.lanes[lane].event_sink != NONE, VERB_CLOSE, lane, NONE);
	}
	for (int lane = 0; lane < LANES; lane++)
		play_if(player, state->has_odd_settings[lane], VERB_RESET, lane, NONE);
	for (int sink = 0; sink < sinks && goes_on(player); sink++)
		if (state->buffers[sink] != ABSENT || state->has_old_trace[sink])
			bench_empty_sink(&player->bench, sink);
	*state = state_at_rest();
	dprintf(player->log, "clear\n");
}

struct round {
	bool has_swept, was_held;
};

static struct round play_round(struct player *player, const struct line *first, const struct line *end,
			       unsigned number)
{
	struct round round = { 0 };

	for (const struct line *next = first; next < end && goes_on(player); next++) {
		struct line line = *next;
		bool sweeps = line.is_race && !line.place;

		player->reached = next;
		line.place = sweeps ? number : line.place;

		bool was_taken = play_line(player, &line);

		player->facts->taken += was_taken;
		player->facts->passed_over += !was_taken;
		round.has_swept |= sweeps && was_taken;
		round.was_held |= sweeps && was_taken && player->was_held;
	}
	wind_down(player);
	return round;
}

/* A race that names no place has its block played once for each unlock that the first step passes. */
static void play_block(struct player *player, const struct line *first, const struct line *end)
{
	bool is_luck = true;

	for (unsigned number = 1; number <= MOST_ROUNDS && goes_on(player); number++) {
		struct round round = play_round(player, first, end, number);

		is_luck &= !round.was_held;
		if (!round.has_swept || (is_luck ? number == ROUNDS_OF_LUCK : !round.was_held))
			return;
	}
}

static void keep_steps(const struct player *player, const struct line *first, const struct line *end)
{
	struct step_list part = *player->list;

	part.lines.items = (struct line *)first;
	part.lines.count = end - first;

	autofree char *text = step_list_text(&part);

	evidence_add_bytes(player->bench.evidence, STEPS_FILE, text, strlen(text));
}

/* After a wrong answer, the evidence has only the steps of its block that led up to it. */
static void play_blocks(struct player *player)
{
	const struct line *first = player->list->lines.items, *last = first + player->list->lines.count;

	keep_steps(player, first, last);
	for (const struct line *end; first < last && goes_on(player); first = end + 1) {
		for (end = first; end < last && end->steps[0].verb != VERB_CLEAR;)
			end++;
		play_block(player, first, end);
		if (player->went_wrong)
			keep_steps(player, first, player->reached + 1);
	}
}

static void play_on_bench(struct player *player, struct step_list *list, step_list_writer *write)
{
	struct evidence *evidence = player->bench.evidence;

	if (write)
		write(list, &player->bench.traits, player->avoided, player->bench.test->seed);
	player->log = evidence_add_file(evidence, LOG_FILE);
	player->racer = racer_start();
	if (player->racer)
		play_blocks(player);
	else
		evidence_error(evidence, "cannot start a second thread: %m");
}

void step_list_play(struct step_list *list, step_list_writer *write, const struct test *test,
		    struct evidence *evidence)
{
	struct player player = { .list = list,
				 .state = state_at_rest(),
				 .facts = steps_facts_of(evidence),
				 .avoided = hazards_to_avoid(&evidence->software, &list->provoked),
				 .of_bugs = hazards_of_bugs(&evidence->software) };
	json_auto_t *before = driver_state_read(test->topology);

	if (bench_open(&player.bench, test, &list->cast, evidence))
		play_on_bench(&player, list, write);
	bench_close(&player.bench);
	racer_end(player.racer);
	if (!goes_on(&player) || !sysfs_release(evidence))
		return;
	driver_state_observe(&(struct occasion){ .test = test, .moment = MOMENT_AFTER_SESSIONS }, before,
			     evidence);
	if (process_pin(0, test->route->cpu))
		trial_record_plain(test, evidence);
	else
		evidence_error(evidence, "cannot run on CPU %d: %m", test->route->cpu);
}
