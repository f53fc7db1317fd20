// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/steps/draw.h"

#include <errno.h>
#include <string.h>

#include "base/random.h"

#define LINES_OF_A_SEQUENCE 150
#define ONE_RACE_IN 4
#define ONE_IDLE_STEP_IN 6
#define BLOCKS_OF_RACES 2
#define MOST_LINES_BEFORE_A_RACE 8
#define MOST_TRIES 200
/* A start passes about this many. */
#define UNLOCKS_OF_A_STEP 16
#define BRANCH_BITS 9

/* Hotplug is slow, so it is rare, and a CPU soon comes back. */
static const unsigned weights[VERBS] = {
	[VERB_SELECT] = 8,  [VERB_DESELECT] = 3,        [VERB_SYSFS_ON] = 12,   [VERB_SYSFS_OFF] = 7,
	[VERB_OPEN] = 12,   [VERB_OPEN_CONFIGURED] = 1, [VERB_START] = 14,      [VERB_STOP] = 7,
	[VERB_CLOSE] = 4,   [VERB_OPEN_FILE] = 5,       [VERB_CLOSE_FILE] = 16, [VERB_RESIZE] = 2,
	[VERB_SET] = 2,     [VERB_CONFIGURE] = 1,       [VERB_UNCONFIGURE] = 8, [VERB_OFFLINE] = 1,
	[VERB_ONLINE] = 30, [VERB_RESET] = 12,          [VERB_IDLE] = 2,        [VERB_TRACE] = 16,
};

struct draw {
	struct step_list *list;
	const struct traits *traits;
	unsigned avoided;
	uint64_t random;
	struct state state;
};

static enum verb draw_verb(struct draw *draw)
{
	unsigned total = 0;
	enum verb verb = 0;

	for (enum verb each = 0; each < VERBS; each++)
		total += weights[each];
	for (unsigned left = random_below(&draw->random, total); left >= weights[verb]; verb++)
		left -= weights[verb];
	return verb;
}

/* The first sink is the test's own, and gets most of the steps. */
static struct step draw_step(struct draw *draw)
{
	const struct cast *cast = &draw->list->cast;
	struct step step = { draw_verb(draw), NONE, NONE };

	if (verb_forms[step.verb].has_cpu)
		step.lane = (int)random_below(&draw->random, cast->cpus[1] == NONE ? 1 : LANES);
	if (verb_forms[step.verb].has_sink)
		step.sink = random_below(&draw->random, 2)
				    ? 0
				    : (int)random_below(&draw->random, cast->sink_count);
	return step;
}

/* A step that changes nothing, or that is refused at once, hardly enters a driver. */
static bool does_something(const struct draw *draw, const struct step *step)
{
	struct forecast alone = forecast_line(&draw->list->cast, draw->traits, &draw->state,
					      &(struct line){ .steps = { *step } });

	return alone.endings[0].answers[0] == EBUSY || step->verb == VERB_SET || step->verb == VERB_RESIZE ||
	       step->verb == VERB_IDLE ||
	       (step->verb == VERB_RESET && draw->state.has_odd_settings[step->lane]) ||
	       memcmp(&alone.endings[0].state.firm, &draw->state.firm, sizeof(draw->state.firm)) != 0;
}

static bool is_worth_racing(const struct draw *draw, const struct line *line)
{
	const struct step *first = &line->steps[0], *second = &line->steps[1];

	/* Opening an event is too slow to do at each of its many unlocks. */
	if (!line->place && (first->verb == VERB_OPEN || first->verb == VERB_OPEN_CONFIGURED))
		return false;
	/* The first step has to run a driver's code in its own thread, to be held there. */
	return verb_can_race(first->verb) && verb_can_race(second->verb) && first->verb != VERB_OFFLINE &&
	       first->verb != VERB_SELECT && first->verb != VERB_DESELECT && first->verb != VERB_RESIZE &&
	       does_something(draw, first) && does_something(draw, second);
}

static void add_line(struct draw *draw, struct line line)
{
	for (int tries = 0; tries < MOST_TRIES; tries++) {
		line.steps[0] = draw_step(draw);
		line.steps[1] = draw_step(draw);
		if (line.is_race ? !is_worth_racing(draw, &line)
				 : !does_something(draw, &line.steps[0]) &&
					   random_below(&draw->random, ONE_IDLE_STEP_IN))
			continue;

		struct forecast forecast =
			forecast_line(&draw->list->cast, draw->traits, &draw->state, &line);

		if (forecast.hazards & draw->avoided)
			continue;
		draw->state = forecast.endings[random_below(&draw->random, forecast.count > 1 ? 2 : 1)].state;
		vec_push(&draw->list->lines, line);
		return;
	}
}

static struct line draw_placed_race(struct draw *draw)
{
	if (random_below(&draw->random, 2))
		return (struct line){ .is_race = true,
				      .place = 1 + random_below(&draw->random, UNLOCKS_OF_A_STEP) };

	/* Short steps have few branches, so early ones are drawn more often. */
	uint64_t bound = 2U << random_below(&draw->random, BRANCH_BITS);

	return (struct line){ .is_race = true,
			      .kind = PLACE_BRANCH,
			      .place = 1 + random_below(&draw->random, bound) };
}

void draw_sequence(struct step_list *list, const struct traits *traits, unsigned avoided, uint64_t seed)
{
	struct draw draw = { list, traits, avoided, seed, state_at_rest() };

	for (int i = 0; i < LINES_OF_A_SEQUENCE; i++)
		add_line(&draw, random_below(&draw.random, ONE_RACE_IN) ? (struct line){ 0 }
									: draw_placed_race(&draw));
}

void draw_races(struct step_list *list, const struct traits *traits, unsigned avoided, uint64_t seed)
{
	struct traits without_hotplug = *traits;
	struct draw draw = { list, &without_hotplug, avoided, seed, state_at_rest() };

	/* A block is played once for each unlock, which would take too long with it. */
	memset(without_hotplug.can_go_offline, 0, sizeof(without_hotplug.can_go_offline));
	for (int block = 0; block < BLOCKS_OF_RACES; block++) {
		draw.state = state_at_rest();
		for (uint64_t left = 2 + random_below(&draw.random, MOST_LINES_BEFORE_A_RACE - 1); left;
		     left--)
			add_line(&draw, (struct line){ 0 });
		add_line(&draw, (struct line){ .is_race = true });
		vec_push(&list->lines, (struct line){ .steps = { { VERB_CLEAR, NONE, NONE } } });
	}
}
