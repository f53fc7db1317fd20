// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/steps/step_list.h"

#include <string.h>

#include "base/text.h"
#include "harness/test/known_bug.h"

#define MOST_PLACES 1000000
#define BLANKS " \t\r"

const struct verb_form verb_forms[VERBS] = {
	[VERB_SELECT] = { "select", false, true },
	[VERB_DESELECT] = { "deselect", false, true },
	[VERB_SYSFS_ON] = { "sysfs-on", true, false },
	[VERB_SYSFS_OFF] = { "sysfs-off", true, false },
	[VERB_OPEN] = { "open", true, true },
	[VERB_OPEN_CONFIGURED] = { "open-configured", true, true },
	[VERB_START] = { "start", true, false },
	[VERB_STOP] = { "stop", true, false },
	[VERB_CLOSE] = { "close", true, false },
	[VERB_OPEN_FILE] = { "open-file", false, true },
	[VERB_CLOSE_FILE] = { "close-file", false, true },
	[VERB_RESIZE] = { "resize", false, true },
	[VERB_SET] = { "set", true, false },
	[VERB_CONFIGURE] = { "configure", false, false },
	[VERB_UNCONFIGURE] = { "unconfigure", false, false },
	[VERB_OFFLINE] = { "offline", true, false },
	[VERB_ONLINE] = { "online", true, false },
	[VERB_RESET] = { "reset", true, false },
	[VERB_IDLE] = { "idle", false, false },
	[VERB_TRACE] = { "trace", true, false },
	[VERB_CLEAR] = { "clear", false, false },
};

static const char *const place_names[] = { [PLACE_UNLOCK] = "unlock", [PLACE_BRANCH] = "branch" };

/* Each gives its place in the cast, or NONE if that is full. */
static int enter_cpu(struct cast *cast, int cpu)
{
	for (int lane = 0; lane < LANES; lane++) {
		if (cast->cpus[lane] == NONE)
			cast->cpus[lane] = cpu;
		if (cast->cpus[lane] == cpu)
			return lane;
	}
	return NONE;
}

static int enter_sink(struct cast *cast, const struct device *sink)
{
	for (int i = 0; i < MOST_SINKS; i++) {
		if (i == cast->sink_count)
			cast->sinks[cast->sink_count++] = sink;
		if (cast->sinks[i] == sink)
			return i;
	}
	return NONE;
}

/* Returns whether the two CPUs have changed places. */
static bool complete_cast(struct cast *cast, const route_list *usable)
{
	vec_for(route, usable)
		enter_cpu(cast, (*route)->cpu);

	int first = cast->cpus[0], second = cast->cpus[1];
	bool swaps = second != NONE && second < first;

	cast->cpus[0] = swaps ? second : first;
	cast->cpus[1] = swaps ? first : second;
	vec_for(route, usable) {
		int lane = enter_cpu(cast, (*route)->cpu);

		if (lane != NONE)
			cast->tracers[lane] = (*route)->source;
		for (int sink = 0; lane != NONE && sink < cast->sink_count; sink++)
			if (cast->sinks[sink] == (*route)->sink)
				cast->routes[lane][sink] = *route;
	}
	return swaps;
}

struct cast cast_for(const struct test *test)
{
	struct cast cast = { .topology = test->topology, .cpus = { test->route->cpu, NONE } };
	route_list peers = test_peers(test);

	enter_sink(&cast, test->route->sink);
	vec_for(route, &peers)
		enter_cpu(&cast, (*route)->cpu);
	vec_for(route, test->usable)
		if (enter_cpu(&cast, (*route)->cpu) != NONE)
			enter_sink(&cast, (*route)->sink);
	vec_free(&peers);
	complete_cast(&cast, test->usable);
	return cast;
}

struct reader {
	struct step_list *list;
	const route_list *usable;
	char *rest; /* of the line */
	struct error error;
};

static const char *next_word(struct reader *reader)
{
	return strtok_r(NULL, BLANKS, &reader->rest) ?: "";
}

static bool read_cpu(struct reader *reader, int *lane)
{
	const char *word = next_word(reader);
	uint64_t cpu;

	if (strncasecmp(word, "cpu", 3) != 0 || !text_to_number(word + 3, &cpu))
		return error_set(&reader->error, "expected a CPU such as cpu0, not '%s'", word);
	vec_for(route, reader->usable)
		if ((uint64_t)(*route)->cpu == cpu)
			return (*lane = enter_cpu(&reader->list->cast, (*route)->cpu)) != NONE ||
			       error_set(&reader->error, "the steps may name only %d CPUs", LANES);
	return error_set(&reader->error, "%s has no route that this run may use", word);
}

static bool read_sink(struct reader *reader, int *sink)
{
	const char *word = next_word(reader);
	const struct device *device = topology_find(reader->list->cast.topology, word);

	vec_for(route, reader->usable)
		if ((*route)->sink == device)
			return (*sink = enter_sink(&reader->list->cast, device)) != NONE ||
			       error_set(&reader->error, "the steps may name only %d sinks", MOST_SINKS);
	return error_set(&reader->error, "'%s' is no sink that this run may use; see 'csroute paths'", word);
}

static bool read_step(struct reader *reader, const char *word, struct step *step)
{
	for (enum verb verb = 0; verb < VERBS; verb++) {
		*step = (struct step){ verb, NONE, NONE };
		if (strcasecmp(word, verb_forms[verb].name) == 0)
			return (!verb_forms[verb].has_cpu || read_cpu(reader, &step->lane)) &&
			       (!verb_forms[verb].has_sink || read_sink(reader, &step->sink));
	}
	return error_set(&reader->error, "'%s' is no step", word);
}

static bool read_place(struct reader *reader, struct line *line)
{
	const char *kind = next_word(reader);
	uint64_t number;

	line->kind = strcasecmp(kind, place_names[PLACE_BRANCH]) == 0 ? PLACE_BRANCH : PLACE_UNLOCK;
	if (strcasecmp(kind, place_names[line->kind]) != 0 || !text_to_number(next_word(reader), &number) ||
	    !number || number > MOST_PLACES)
		return error_set(&reader->error,
				 "expected 'at unlock N' or 'at branch N', with N from 1 to %d", MOST_PLACES);
	line->place = number;
	return true;
}

static bool expect_end(struct reader *reader, const char *word)
{
	return !*word || error_set(&reader->error, "'%s' is one word too many", word);
}

static bool read_race(struct reader *reader, struct line *line)
{
	line->is_race = true;
	if (!read_step(reader, next_word(reader), &line->steps[1]))
		return false;
	for (int i = 0; i < LANES; i++)
		if (!verb_can_race(line->steps[i].verb))
			return error_set(&reader->error, "%s cannot race",
					 verb_forms[line->steps[i].verb].name);

	const char *word = next_word(reader);

	if (strcasecmp(word, "at") != 0)
		return expect_end(reader, word);
	return read_place(reader, line) && expect_end(reader, next_word(reader));
}

static bool read_provocation(struct reader *reader)
{
	const char *name = next_word(reader);
	const struct known_bug *bug = known_bug_find(name);

	if (!bug)
		return error_set(&reader->error, "'%s' is no known bug; see 'csroute bugs'", name);
	vec_push(&reader->list->provoked, xstrdup(bug->name));
	return expect_end(reader, next_word(reader));
}

static bool read_line(struct reader *reader, char *text)
{
	struct line line = { .steps[1].lane = NONE };

	text[strcspn(text, "#")] = '\0';

	const char *word = strtok_r(text, BLANKS, &reader->rest);

	if (!word)
		return true;
	if (strcasecmp(word, "provoke") == 0)
		return read_provocation(reader);
	if (reader->list->lines.count == MOST_LINES)
		return error_set(&reader->error, "there are more than %d steps", MOST_LINES);
	if (!read_step(reader, word, &line.steps[0]))
		return false;
	word = next_word(reader);
	if (!(strcmp(word, "|") == 0 ? read_race(reader, &line) : expect_end(reader, word)))
		return false;
	vec_push(&reader->list->lines, line);
	return true;
}

bool step_list_read(struct step_list *list, const char *text, const struct topology *topology,
		    const route_list *usable, struct error *error)
{
	autofree char *copy = xstrdup(text + byte_order_mark_length(text));
	struct reader reader = { .list = list, .usable = usable };
	char *rest = copy;

	*list = (struct step_list){ .cast = { .topology = topology, .cpus = { NONE, NONE } } };
	for (size_t number = 1; rest; number++)
		if (!read_line(&reader, strsep(&rest, "\n")))
			return error_set(error, "line %zu: %s", number, reader.error.text);
	if (complete_cast(&list->cast, usable))
		vec_for(line, &list->lines)
			for (int i = 0; i < LANES; i++)
				if (line->steps[i].lane != NONE)
					line->steps[i].lane = !line->steps[i].lane;
	return list->lines.count || error_set(error, "it has no step");
}

void step_list_free(struct step_list *list)
{
	vec_free(&list->lines);
	name_list_free(&list->provoked);
}

char *step_text(const struct cast *cast, const struct step *step)
{
	autofree char *cpu = step->lane == NONE ? xstrdup("") : xasprintf(" cpu%d", cast->cpus[step->lane]);

	return xasprintf("%s%s%s%s", verb_forms[step->verb].name, cpu, step->sink == NONE ? "" : " ",
			 step->sink == NONE ? "" : cast->sinks[step->sink]->id);
}

char *line_text(const struct cast *cast, const struct line *line)
{
	if (!line->is_race)
		return step_text(cast, &line->steps[0]);

	autofree char *first = step_text(cast, &line->steps[0]), *second = step_text(cast, &line->steps[1]);

	return line->place
		       ? xasprintf("%s | %s at %s %u", first, second, place_names[line->kind], line->place)
		       : xasprintf("%s | %s", first, second);
}

char *step_list_text(const struct step_list *list)
{
	char *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	vec_for(name, &list->provoked)
		fprintf(out, "provoke %s\n", *name);
	vec_for(line, &list->lines) {
		autofree char *words = line_text(&list->cast, line);

		fprintf(out, "%s\n", words);
	}
	fclose(out);
	return text;
}
