// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/steps/statement.h"

#include <errno.h>
#include <string.h>

/* The state as one step after another changes it. */
struct world {
	const struct cast *cast;
	const struct traits *traits;
	struct state state;
	unsigned hazards;
};

struct state state_at_rest(void)
{
	struct state state = { 0 };

	for (int lane = 0; lane < LANES; lane++)
		state.firm.lanes[lane] = (struct lane_state){ .sink = NONE, .event_sink = NONE };
	return state;
}

static void meet(struct world *world, enum hazard hazard, bool condition)
{
	world->hazards |= condition ? HAZARD_BIT(hazard) : 0;
}

static bool require(struct world *world, bool condition)
{
	meet(world, HAZARD_MAKES_NO_SENSE, !condition);
	return condition;
}

static enum device_kind kind_of(const struct world *world, int sink)
{
	return world->cast->sinks[sink]->kind;
}

enum user user_of_sink(const struct state *state, int sink)
{
	for (int lane = 0; lane < LANES; lane++)
		if (state->firm.lanes[lane].sink == sink)
			return state->firm.lanes[lane].user;
	return USER_NONE;
}

static bool passes_through(const struct cast *cast, int lane, int sink, int link)
{
	return sink != NONE && sink != link && route_crosses(cast->routes[lane][sink], cast->sinks[link]);
}

bool sink_is_a_link(const struct cast *cast, const struct state *state, int sink)
{
	for (int lane = 0; lane < LANES; lane++)
		if (passes_through(cast, lane, state->firm.lanes[lane].sink, sink))
			return true;
	return false;
}

/* Sysfs mode takes the first selected sink that it finds, depth first. */
static int selected_sink(const struct world *world, const struct device *from)
{
	int found = NONE;

	for (int sink = 0; sink < world->cast->sink_count; sink++)
		if (world->cast->sinks[sink] == from && world->state.firm.is_selected[sink])
			return sink;
	for (size_t i = 0; found == NONE && i < from->outputs.count; i++)
		found = selected_sink(world, from->outputs.items[i].to);
	return found;
}

static void release_sink(struct world *world, int sink, enum user user)
{
	meet(world, HAZARD_STOP_WHILE_READ,
	     world->traits->is_tmc[sink] && world->state.firm.is_being_read[sink]);
	if (kind_of(world, sink) == KIND_SMB && !user_of_sink(&world->state, sink))
		world->state.has_old_trace[sink] = user == USER_SYSFS;
}

static void end_session(struct world *world, int lane, enum user user)
{
	struct lane_state *own = &world->state.firm.lanes[lane];
	int sink = own->sink;

	if (own->user != (int)user)
		return;
	own->user = USER_NONE;
	own->sink = NONE;
	release_sink(world, sink, user);
}

/* perf events share a sink only if one thread opened them. */
static bool sink_is_taken(const struct world *world, int lane, int sink, enum user user)
{
	const struct lane_state *lanes = world->state.firm.lanes;

	for (const struct lane_state *other = lanes; other < lanes + LANES; other++)
		if (other->sink == sink &&
		    (other->user != (int)user || (user == USER_PERF && other->owner != lanes[lane].owner)))
			return true;
	return false;
}

static bool sink_accepts(struct world *world, int lane, int sink, enum user user)
{
	struct state *state = &world->state;
	bool is_etr = kind_of(world, sink) == KIND_ETR, is_tmc = world->traits->is_tmc[sink];
	bool is_read = state->firm.is_being_read[sink] && (is_tmc || kind_of(world, sink) == KIND_SMB);
	bool is_link = sink_is_a_link(world->cast, state, sink),
	     is_taken = sink_is_taken(world, lane, sink, user);

	meet(world, HAZARD_LINK_AS_SINK, is_link);
	meet(world, HAZARD_UNSPECIFIED,
	     is_etr && is_read && (user == USER_PERF || user_of_sink(state, sink)));
	meet(world, HAZARD_CATU_WITHOUT_BUFFER, world->traits->sink_has_catu[sink] && is_read);
	meet(world, HAZARD_ETF_WITHOUT_BUFFER,
	     is_tmc && !is_etr && is_taken && user == USER_SYSFS && state->buffers[sink] != PRESENT);
	if (is_read || is_link || is_taken) {
		meet(world, HAZARD_REFUSAL_WITH_CATU, world->traits->sink_has_catu[sink]);
		meet(world, HAZARD_REFUSAL_WITH_CTI, world->traits->sink_has_cti[sink]);
		return false;
	}
	if (is_tmc && user == USER_SYSFS)
		state->buffers[sink] = PRESENT;
	return true;
}

static bool links_accept(struct world *world, int lane, int sink)
{
	for (int link = 0; link < world->cast->sink_count; link++) {
		if (!passes_through(world->cast, lane, sink, link))
			continue;
		meet(world, HAZARD_SINK_AS_LINK, user_of_sink(&world->state, link));
		if (user_of_sink(&world->state, link) || world->state.firm.is_being_read[link]) {
			meet(world, HAZARD_REFUSAL_WITH_CTI, world->traits->sink_has_cti[link]);
			return false;
		}
	}
	return true;
}

static bool tracer_accepts(struct world *world, int lane)
{
	const struct lane_state *own = &world->state.firm.lanes[lane];
	bool accepts = own->user == USER_NONE && !own->is_offline;

	meet(world, HAZARD_REFUSAL_WITH_CTI, !accepts && world->traits->tracer_has_cti[lane]);
	return accepts;
}

/* The kernel enables the sink, then the links, and then the tracer. */
static int begin_session(struct world *world, int lane, int sink, enum user user)
{
	struct state *state = &world->state;
	struct lane_state *own = &state->firm.lanes[lane];

	if (!sink_accepts(world, lane, sink, user))
		return EBUSY;
	if (!links_accept(world, lane, sink) || !tracer_accepts(world, lane)) {
		release_sink(world, sink, USER_SYSFS);
		return EBUSY;
	}

	/* An ETB10 copies to the wrong place for any event but the first: etb10-misplaces-trace. */
	bool joins_etb10 = user == USER_PERF && kind_of(world, sink) == KIND_ETB &&
			   !world->traits->is_tmc[sink] && user_of_sink(state, sink);
	bool is_configured = user == USER_PERF ? own->is_configured : state->firm.is_configured;

	state->has_odd_settings[lane] |= is_configured;
	state->is_inexact[lane] = joins_etb10 || state->has_old_trace[sink] ||
				  (user == USER_PERF ? is_configured : state->has_odd_settings[lane]);
	state->had_company[lane] = state->firm.lanes[!lane].user;
	state->had_company[!lane] = true;
	own->user = user;
	own->sink = sink;
	return 0;
}

static int enable_source(struct world *world, int lane)
{
	const struct lane_state *own = &world->state.firm.lanes[lane];

	/* The kernel's search for the sink would overflow its stack in a loop. */
	if (!require(world, !world->cast->tracers[lane]->reaches_loop) || own->user == USER_SYSFS)
		return 0;

	int sink = selected_sink(world, world->cast->tracers[lane]);

	if (sink == NONE)
		return own->is_offline ? ANY_REFUSAL : EINVAL;
	if (!require(world, world->cast->routes[lane][sink]))
		return 0;

	enum presence buffer = world->state.buffers[sink];
	int answer = begin_session(world, lane, sink, USER_SYSFS);

	/* Some kernels look at the CPU first, and some last. */
	if (own->is_offline && buffer != world->state.buffers[sink])
		world->state.buffers[sink] = EITHER;
	return own->is_offline ? ANY_REFUSAL : answer;
}

static void open_event(struct world *world, const struct step *step, int thread)
{
	struct lane_state *own = &world->state.firm.lanes[step->lane];

	if (!require(world, own->event_sink == NONE && !own->is_offline &&
				    world->cast->routes[step->lane][step->sink] &&
				    (step->verb == VERB_OPEN || world->traits->has_configuration)))
		return;
	own->event_sink = step->sink;
	own->owner = thread;
	own->is_configured = step->verb == VERB_OPEN_CONFIGURED;
}

static int use_event(struct world *world, const struct step *step)
{
	struct lane_state *own = &world->state.firm.lanes[step->lane];

	if (!require(world, own->event_sink != NONE && (!own->is_dead || step->verb == VERB_CLOSE)))
		return 0;
	if (step->verb == VERB_START)
		return own->user == USER_PERF ? 0
					      : begin_session(world, step->lane, own->event_sink, USER_PERF);
	end_session(world, step->lane, USER_PERF);
	if (step->verb == VERB_CLOSE) {
		own->event_sink = NONE;
		own->owner = own->is_configured = own->is_dead = 0;
	}
	return 0;
}

/* A sink that starts afresh gets no new synchronisation point from a tracer that runs on. */
static void restart_sink(struct world *world, int sink)
{
	for (int lane = 0; lane < LANES; lane++)
		world->state.is_inexact[lane] |= world->state.firm.lanes[lane].sink == sink &&
						 world->state.firm.lanes[lane].user == USER_SYSFS;
}

static int open_file(struct world *world, int sink)
{
	struct state *state = &world->state;
	enum user user = user_of_sink(state, sink);

	if (!require(world, kind_of(world, sink) != KIND_TRBE))
		return 0;
	if (state->firm.is_being_read[sink] || (kind_of(world, sink) == KIND_SMB && user))
		return EBUSY;
	if (world->traits->is_tmc[sink]) {
		/* Linux 7.3 disables the links of a CPU that idles, and the ETF can then be read. */
		meet(world, HAZARD_UNSPECIFIED,
		     sink_is_a_link(world->cast, state, sink) || state->buffers[sink] == EITHER ||
			     (user == USER_PERF && kind_of(world, sink) == KIND_ETR && state->buffers[sink]));
		if (user == USER_PERF || state->buffers[sink] == ABSENT)
			return EINVAL;
	}
	state->firm.is_being_read[sink] = true;
	restart_sink(world, sink);
	return 0;
}

static void close_file(struct world *world, int sink)
{
	require(world, world->state.firm.is_being_read[sink]);
	world->state.firm.is_being_read[sink] = false;
	world->state.has_old_trace[sink] = false;
	restart_sink(world, sink);
	if (user_of_sink(&world->state, sink) != USER_SYSFS)
		world->state.buffers[sink] = ABSENT;
}

static int configure(struct world *world, bool on)
{
	bool was_on = world->state.firm.is_configured;

	require(world, world->traits->has_configuration);
	world->state.firm.is_configured = on;
	return was_on != on ? 0 : on ? EBUSY : EINVAL;
}

/* Some kernels end a sysfs session here, and some resume it later. Whoever takes the step then ends it. */
static void go_offline(struct world *world, int lane)
{
	struct lane_state *lanes = world->state.firm.lanes;

	require(world, world->traits->can_go_offline[lane] && !lanes[0].is_offline && !lanes[1].is_offline);
	meet(world, HAZARD_HOTPLUG_WITH_CTI, lanes[lane].user && world->traits->tracer_has_cti[lane]);
	meet(world, HAZARD_HOTPLUG_WITH_TRBE,
	     lanes[lane].user && kind_of(world, lanes[lane].sink) == KIND_TRBE);
	end_session(world, lane, USER_PERF);
	end_session(world, lane, USER_SYSFS);
	lanes[lane].is_dead = lanes[lane].event_sink != NONE;
	lanes[lane].is_offline = true;
}

/* It ends every session of the sink, and in sysfs mode reads the sink. */
static void collect_trace(struct world *world, int lane)
{
	struct state *state = &world->state;
	enum user user = state->firm.lanes[lane].user;
	int sink = state->firm.lanes[lane].sink;

	if (!require(world, user && !state->is_inexact[lane] && !state->firm.is_being_read[sink]))
		return;
	if (state->firm.lanes[!lane].sink == sink)
		end_session(world, !lane, user);
	end_session(world, lane, user);
	state->has_old_trace[sink] = false;
	if (user == USER_SYSFS)
		state->buffers[sink] = ABSENT;
}

static int take(struct world *world, const struct step *step, int thread)
{
	struct state *state = &world->state;
	struct lane_state *own = &state->firm.lanes[step->lane == NONE ? 0 : step->lane];

	switch (step->verb) {
	case VERB_SELECT:
	case VERB_DESELECT:
		require(world, kind_of(world, step->sink) != KIND_TRBE);
		state->firm.is_selected[step->sink] = step->verb == VERB_SELECT;
		return 0;
	case VERB_SYSFS_ON:
		return enable_source(world, step->lane);
	case VERB_SYSFS_OFF:
		end_session(world, step->lane, USER_SYSFS);
		return 0;
	case VERB_OPEN:
	case VERB_OPEN_CONFIGURED:
		open_event(world, step, thread);
		return 0;
	case VERB_START:
	case VERB_STOP:
	case VERB_CLOSE:
		return use_event(world, step);
	case VERB_OPEN_FILE:
		return open_file(world, step->sink);
	case VERB_CLOSE_FILE:
		close_file(world, step->sink);
		return 0;
	case VERB_RESIZE:
		require(world, kind_of(world, step->sink) == KIND_ETR);
		return 0;
	case VERB_CONFIGURE:
	case VERB_UNCONFIGURE:
		return configure(world, step->verb == VERB_CONFIGURE);
	case VERB_OFFLINE:
		go_offline(world, step->lane);
		return 0;
	case VERB_ONLINE:
		require(world, own->is_offline);
		own->is_offline = false;
		return 0;
	case VERB_RESET:
		/* A CPU that comes back undoes all that was noted since it left, a reset included. */
		require(world, !own->user && !state->firm.is_configured && !state->firm.lanes[0].is_offline &&
				       !state->firm.lanes[1].is_offline);
		state->has_odd_settings[step->lane] = false;
		return 0;
	case VERB_TRACE:
		collect_trace(world, step->lane);
		return 0;
	case VERB_CLEAR:
		*state = state_at_rest();
		return 0;
	default:
		return 0;
	}
}

int lane_to_run_on(const struct cast *cast, const struct state *state, const struct line *line, int index)
{
	const struct step *first = &line->steps[0], *second = &line->steps[1];
	int lane = first->verb == VERB_OFFLINE ? !first->lane : first->lane;

	if (lane == NONE)
		lane = line->is_race && second->lane == 0 && cast->cpus[1] != NONE;
	return state->firm.lanes[lane].is_offline ? !lane : lane ^ index;
}

static bool is_start(const struct step *step)
{
	return step->verb == VERB_START || step->verb == VERB_SYSFS_ON;
}

/* The sink that the step would begin or end a session of, or NONE. */
static int sink_at_stake(const struct world *world, const struct step *step)
{
	if (step->verb == VERB_SYSFS_ON && !world->cast->tracers[step->lane]->reaches_loop)
		return selected_sink(world, world->cast->tracers[step->lane]);
	if (step->verb == VERB_START)
		return world->state.firm.lanes[step->lane].event_sink;
	if (step->verb == VERB_STOP || step->verb == VERB_CLOSE || step->verb == VERB_SYSFS_OFF ||
	    step->verb == VERB_OFFLINE)
		return world->state.firm.lanes[step->lane].sink;
	return NONE;
}

/* What a start can meet while the other step is half done, and in neither order of the two. */
static void meet_overlap_of_start(struct world *world, const struct step *start, const struct step *other)
{
	const struct traits *traits = world->traits;
	int sink = sink_at_stake(world, start), rival = sink_at_stake(world, other);
	bool uses_file = other->verb == VERB_OPEN_FILE || other->verb == VERB_CLOSE_FILE;
	bool is_sysfs = start->verb == VERB_SYSFS_ON,
	     tracer_refuses = world->state.firm.lanes[start->lane].user;

	meet(world, HAZARD_UNSPECIFIED,
	     is_sysfs && (other->verb == VERB_SELECT || other->verb == VERB_DESELECT));
	if (sink == NONE || !world->cast->routes[start->lane][sink])
		return;
	if (uses_file &&
	    (other->sink == sink || passes_through(world->cast, start->lane, sink, other->sink))) {
		meet(world, HAZARD_START_RACES_READER, is_sysfs && kind_of(world, other->sink) == KIND_ETR);
		meet(world, HAZARD_UNSPECIFIED, tracer_refuses);
	}
	meet(world, HAZARD_RESIZE_BEHIND_CATU,
	     is_sysfs && other->verb == VERB_RESIZE && other->sink == sink && traits->sink_has_catu[sink]);
	if (rival == NONE)
		return;
	/* Even a start that is refused further up has its sink and links for a moment. */
	meet(world, HAZARD_SINK_AS_LINK, passes_through(world->cast, start->lane, sink, rival));
	meet(world, HAZARD_LINK_AS_SINK,
	     world->cast->routes[other->lane][rival] &&
		     passes_through(world->cast, other->lane, rival, sink));
	if (rival != sink)
		return;
	meet(world, HAZARD_RACE_THROUGH_CATU, traits->sink_has_catu[sink]);
	meet(world, HAZARD_REFUSAL_WITH_CTI,
	     traits->sink_has_cti[sink] && is_start(other) && other->verb != start->verb);
	meet(world, HAZARD_ETF_WITHOUT_BUFFER,
	     is_sysfs && other->verb == VERB_START && traits->is_tmc[sink] &&
		     kind_of(world, sink) != KIND_ETR && world->state.buffers[sink] != PRESENT);
	meet(world, HAZARD_START_RACES_STOP,
	     !is_sysfs && !is_start(other) && user_of_sink(&world->state, sink) == USER_PERF &&
		     (traits->is_tmc[sink] || kind_of(world, sink) == KIND_SMB));
}

static void meet_overlap(struct world *world, const struct line *line, int index)
{
	const struct step *step = &line->steps[index], *other = &line->steps[!index];
	const struct state *state = &world->state;
	bool is_remote = step->lane != NONE && step->lane != lane_to_run_on(world->cast, state, line, index);
	bool opens = step->verb == VERB_OPEN || step->verb == VERB_OPEN_CONFIGURED;

	if (is_start(step))
		meet_overlap_of_start(world, step, other);
	meet(world, HAZARD_REMOTE_STOP, is_remote && step->verb == VERB_SYSFS_OFF);
	meet(world, HAZARD_REMOTE_CONFIGURATION,
	     is_remote && (state->firm.is_configured || state->firm.lanes[step->lane].is_configured));
	meet(world, HAZARD_OPEN_RACES_CLOSE, opens && other->verb == VERB_CLOSE);
	if (other->verb != VERB_OFFLINE)
		return;
	meet(world, HAZARD_RACE_WITH_HOTPLUG, step->verb == VERB_SYSFS_ON || step->verb == VERB_SYSFS_OFF);
	/* perf answers for the event of a CPU that is leaving, and not the drivers. */
	meet(world, HAZARD_UNSPECIFIED,
	     step->lane == other->lane && step->verb >= VERB_OPEN && step->verb <= VERB_CLOSE);
}

static void merge(struct state *into, const struct state *other)
{
	for (int sink = 0; sink < MOST_SINKS; sink++) {
		into->buffers[sink] =
			into->buffers[sink] == other->buffers[sink] ? into->buffers[sink] : EITHER;
		into->has_old_trace[sink] |= other->has_old_trace[sink];
	}
	for (int lane = 0; lane < LANES; lane++) {
		into->has_odd_settings[lane] |= other->has_odd_settings[lane];
		into->is_inexact[lane] |= other->is_inexact[lane];
		into->had_company[lane] |= other->had_company[lane];
	}
}

static bool answer_fits(int expected, int seen)
{
	return expected == ANY_REFUSAL ? seen != 0 : expected == seen;
}

const struct finish *forecast_find(const struct forecast *forecast, const int answers[LANES])
{
	for (const struct finish *ending = forecast->endings; ending < forecast->endings + forecast->count;
	     ending++)
		if (answer_fits(ending->answers[0], answers[0]) &&
		    answer_fits(ending->answers[1], answers[1]))
			return ending;
	return NULL;
}

/* The answers have to tell which state a race has left. */
static void add_ending(struct forecast *forecast, const struct finish *ending)
{
	const struct finish *same = forecast_find(forecast, ending->answers);

	if (!same)
		forecast->endings[forecast->count++] = *ending;
	else if (memcmp(&same->state.firm, &ending->state.firm, sizeof(same->state.firm)) != 0)
		forecast->hazards |= HAZARD_BIT(HAZARD_UNSPECIFIED);
}

/* A refused start has had a part of its path for a moment, so the sinks may be as in any other ending. */
static void blur(struct forecast *forecast, const struct world *before, const struct line *line)
{
	const struct forecast sharp = *forecast;

	for (struct finish *ending = forecast->endings; ending < forecast->endings + forecast->count;
	     ending++) {
		for (int i = 0; i < sharp.count; i++)
			merge(&ending->state, &sharp.endings[i].state);
		for (int i = 0; i < LANES; i++) {
			int sink = line->steps[i].verb == VERB_SYSFS_ON
					   ? sink_at_stake(before, &line->steps[i])
					   : NONE;

			/* An ETR that finds perf there at the last moment frees its buffer. */
			if (sink != NONE && ending->answers[i] && kind_of(before, sink) == KIND_ETR)
				ending->state.buffers[sink] = EITHER;
		}
		for (int sink = 0; sink < before->cast->sink_count; sink++)
			if (before->traits->is_tmc[sink] &&
			    (user_of_sink(&ending->state, sink) == USER_SYSFS ||
			     ending->state.firm.is_being_read[sink]))
				ending->state.buffers[sink] = PRESENT;
	}
}

static struct finish take_in_order(struct world world, const struct line *line, int leader, unsigned *hazards)
{
	struct finish ending = { 0 };

	ending.answers[leader] = take(&world, &line->steps[leader], leader);
	if (line->is_race)
		ending.answers[!leader] = take(&world, &line->steps[!leader], !leader);
	ending.state = world.state;
	*hazards |= world.hazards;
	return ending;
}

/* A race ends as its steps would in one order or the other. Two starts may also be in each other's way. */
struct forecast forecast_line(const struct cast *cast, const struct traits *traits, const struct state *state,
			      const struct line *line)
{
	struct world world = { cast, traits, *state, 0 };
	struct forecast forecast = { .count = 1 };

	forecast.endings[0] = take_in_order(world, line, 0, &forecast.hazards);
	if (!line->is_race)
		return forecast;

	struct finish reverse = take_in_order(world, line, 1, &forecast.hazards);

	if (require(&world, cast->cpus[1] != NONE && !state->firm.lanes[0].is_offline &&
				    !state->firm.lanes[1].is_offline))
		for (int index = 0; index < LANES; index++)
			meet_overlap(&world, line, index);
	forecast.hazards |= world.hazards;
	add_ending(&forecast, &reverse);
	merge(&forecast.endings[0].state, &reverse.state);
	if (is_start(&line->steps[0]) && is_start(&line->steps[1]) &&
	    (reverse.answers[0] == EBUSY || reverse.answers[1] == EBUSY))
		add_ending(&forecast, &(struct finish){ { EBUSY, EBUSY }, *state });
	blur(&forecast, &world, line);
	return forecast;
}
