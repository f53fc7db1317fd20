// SPDX-License-Identifier: GPL-2.0-or-later
#include "results/diagram.h"

#include <string.h>

#include "base/random.h"

static struct box *add_box(struct diagram *diagram)
{
	struct box *box = xcalloc(1, sizeof(*box));

	box->devices = json_array();
	box->index = diagram->boxes.count;
	vec_push(&diagram->boxes, box);
	return box;
}

static struct arrow *find_arrow(const struct box *from, const struct box *to)
{
	if (from)
		vec_for(arrow, &from->out)
			if ((*arrow)->to == to)
				return *arrow;
	return NULL;
}

static struct arrow *add_arrow(struct diagram *diagram, struct arrow content)
{
	struct arrow *arrow = xcalloc(1, sizeof(*arrow));

	*arrow = content;
	vec_push(&diagram->arrows, arrow);
	vec_push(&arrow->from->out, arrow);
	vec_push(&arrow->to->in, arrow);
	return arrow;
}

static void clear(struct diagram *diagram)
{
	vec_for(box, &diagram->boxes) {
		json_decref((*box)->devices);
		vec_free(&(*box)->in);
		vec_free(&(*box)->out);
		free(*box);
	}
	vec_for(arrow, &diagram->arrows)
		free(*arrow);
	vec_free(&diagram->boxes);
	vec_free(&diagram->arrows);
}

void diagram_free(struct diagram *diagram)
{
	clear(diagram);
	free(diagram);
}

const char *box_kind(const struct box *box)
{
	const json_t *device = json_array_get(box->devices, 0);
	const char *kind = member_text(device, "kind");

	return *kind && strcmp(kind, "other") != 0 ? kind : member_text(device, "class");
}

struct builder {
	struct diagram *diagram;
	json_t *devices, *box_numbers; /* by name */
};

/* NULL for a name that the topology lacks. */
static struct box *box_named(struct builder *builder, const char *name)
{
	json_int_t number = member_number(builder->box_numbers, name, -1);
	json_t *device = json_object_get(builder->devices, name);

	if (number >= 0)
		return builder->diagram->boxes.items[number];
	if (!device)
		return NULL;

	struct box *box = add_box(builder->diagram);

	json_array_append(box->devices, device);
	json_object_set_new(builder->box_numbers, name, json_integer(box->index));
	return box;
}

static struct arrow *join(struct builder *builder, const char *from_name, const char *to_name,
			  const json_t *link)
{
	struct box *from = box_named(builder, from_name), *to = box_named(builder, to_name);

	if (!from || !to)
		return NULL;
	return find_arrow(from, to)
		       ?: add_arrow(builder->diagram, (struct arrow){ .from = from, .to = to, .link = link });
}

static bool is_helper(const struct builder *builder, const char *name)
{
	return strcmp(member_text(json_object_get(builder->devices, name), "class"), "helper") == 0;
}

static char *route_key(json_int_t cpu, const json_t *route_or_result)
{
	return xasprintf("%lld %s", cpu, member_text(route_or_result, "sink"));
}

/* A test that could not run, or met a known bug in software, says nothing about its route. */
static enum health health_shown(const json_t *result)
{
	enum verdict verdict = result_judged(result);

	if (verdict == VERDICT_PASS)
		return result_proves_no_data(result) ? HEALTH_UNTESTED : HEALTH_PASSING;
	return verdict == VERDICT_FAIL || verdict == VERDICT_TIMEOUT ? HEALTH_FAILING : HEALTH_UNTESTED;
}

static void mark_route(struct builder *builder, const json_t *route, enum health health)
{
	const json_t *via = json_object_get(route, "via");
	const char *from = member_text(route, "source");

	for (size_t i = 0; i <= json_array_size(via); i++) {
		const char *to = i < json_array_size(via) ? element_text(via, i) : member_text(route, "sink");
		struct arrow *arrow = join(builder, from, to, NULL);

		if (arrow) {
			arrow->health |= health;
			arrow->from->health |= health;
			arrow->to->health |= health;
		}
		from = to;
	}
}

static void mark_routes(struct builder *builder, const json_t *routes, const json_t *results)
{
	json_auto_t *healths = json_object();
	json_t *item;
	size_t i;

	/* One failing test makes the route a failing one. */
	json_array_foreach(results, i, item) {
		json_auto_t *cpus = result_cpus(item);

		for (size_t j = 0; j < json_array_size(cpus); j++) {
			autofree char *key = route_key(json_integer_value(json_array_get(cpus, j)), item);

			if (health_shown(item) > member_number(healths, key, HEALTH_UNTESTED))
				json_object_set_new(healths, key, json_integer(health_shown(item)));
		}
	}
	json_array_foreach(routes, i, item) {
		autofree char *key = route_key(member_number(item, "cpu", -1), item);

		if (!json_is_false(json_object_get(item, "recordable")))
			mark_route(builder, item, member_number(healths, key, HEALTH_UNTESTED));
	}
}

/* A result names such a source by its id, and a route by its name. */
static void mark_cpuless_routes(struct builder *builder, const json_t *routes, const json_t *results)
{
	json_auto_t *healths = json_object();
	json_t *item;
	size_t i;

	json_array_foreach(results, i, item) {
		autofree char *key =
			xasprintf("%s %s", member_text(item, "source"), member_text(item, "sink"));

		if (health_shown(item) > member_number(healths, key, HEALTH_UNTESTED))
			json_object_set_new(healths, key, json_integer(health_shown(item)));
	}
	json_array_foreach(routes, i, item) {
		const json_t *source = json_object_get(builder->devices, member_text(item, "source"));
		autofree char *key = xasprintf("%s %s", member_text(source, "id"), member_text(item, "sink"));

		if (!json_is_false(json_object_get(item, "recordable")))
			mark_route(builder, item, member_number(healths, key, HEALTH_UNTESTED));
	}
}

static void mark_suspect(struct builder *builder, const json_t *suspect, int number)
{
	const json_t *devices = json_object_get(suspect, "devices");
	json_t *link;
	size_t i;

	for (i = 0; i < json_array_size(devices); i++) {
		struct box *box = box_named(builder, element_text(devices, i));

		if (box && !box->suspect)
			box->suspect = number;
	}
	json_array_foreach(json_object_get(suspect, "links"), i, link) {
		struct arrow *arrow = join(builder, member_text(link, "from"), member_text(link, "to"), link);

		if (arrow && !arrow->suspect)
			arrow->suspect = number;
	}
}

/* Kahn's order. Bad firmware can describe a loop, which is entered at its first box. */
static void sort_upstream_first(struct diagram *diagram)
{
	size_t count = diagram->boxes.count, sorted = 0, loop_entry = 0;
	struct box **order = xcalloc(count + 1, sizeof(*order));
	autofree size_t *waiting = xcalloc(count + 1, sizeof(*waiting));

	vec_for(box, &diagram->boxes) {
		waiting[(*box)->index] = (*box)->in.count;
		if (!(*box)->in.count)
			order[sorted++] = *box;
	}
	for (size_t next = 0; next < count; next++) {
		if (next == sorted) {
			while (!waiting[loop_entry])
				loop_entry++;
			waiting[loop_entry] = 0;
			order[sorted++] = diagram->boxes.items[loop_entry];
		}
		vec_for(arrow, &order[next]->out)
			if (waiting[(*arrow)->to->index] && --waiting[(*arrow)->to->index] == 0)
				order[sorted++] = (*arrow)->to;
	}
	for (size_t i = 0; i < count; i++) {
		diagram->boxes.items[i] = order[i];
		order[i]->index = i;
	}
	free(order);
}

struct diagram *diagram_of_run(const json_t *run)
{
	const json_t *topology = json_object_get(run, "topology");
	json_auto_t *devices = index_by(json_object_get(topology, "devices"), "name"),
		    *numbers = json_object();
	struct builder builder = { xcalloc(1, sizeof(struct diagram)), devices, numbers };
	const char *name;
	json_t *item;
	size_t i;

	json_object_foreach(devices, name, item)
		if (!is_helper(&builder, name))
			box_named(&builder, name);
	json_array_foreach(json_object_get(topology, "links"), i, item)
		if (!is_helper(&builder, member_text(item, "from")) &&
		    !is_helper(&builder, member_text(item, "to")))
			join(&builder, member_text(item, "from"), member_text(item, "to"), item);
	mark_routes(&builder, json_object_get(topology, "routes"), json_object_get(run, "results"));
	mark_cpuless_routes(&builder, json_object_get(topology, "cpuless_routes"),
			    json_object_get(run, "results"));
	json_array_foreach(json_object_get(run, "suspects"), i, item)
		mark_suspect(&builder, item, (int)i + 1);
	sort_upstream_first(builder.diagram);
	return builder.diagram;
}

static uint64_t mix(uint64_t hash, uint64_t value)
{
	uint64_t state = random_next(&hash) ^ value;

	return random_next(&state);
}

static uint64_t mix_arrow(uint64_t hash, const struct arrow *arrow)
{
	return mix(mix(hash, arrow->health), arrow->suspect);
}

/* Equal for boxes that look alike, and are fed alike in any order. */
static uint64_t upstream_hash(const struct box *box, const uint64_t *hashes)
{
	uint64_t hash = mix(box->health, box->suspect), inputs = 0;

	for (const char *at = box_kind(box); *at; at++)
		hash = mix(hash, (unsigned char)*at);
	vec_for(arrow, &box->in)
		inputs += mix_arrow(hashes[(*arrow)->from->index], *arrow);
	return mix(hash, inputs);
}

static void fold_arrow(struct diagram *folded, struct arrow arrow, struct box **homes)
{
	arrow.from = homes[arrow.from->index];
	arrow.to = homes[arrow.to->index];

	struct arrow *earlier = find_arrow(arrow.from, arrow.to);

	if (!earlier) {
		add_arrow(folded, arrow);
		return;
	}
	earlier->link = NULL;
	earlier->health |= arrow.health;
	earlier->suspect = earlier->suspect ?: arrow.suspect;
}

void diagram_fold(struct diagram *diagram)
{
	size_t count = diagram->boxes.count;
	autofree uint64_t *hashes = xcalloc(count + 1, sizeof(*hashes));
	autofree struct box **homes = xcalloc(count + 1, sizeof(*homes));
	json_auto_t *first_alike = json_object();
	struct diagram folded = { 0 };

	for (size_t i = 0; i < count; i++)
		hashes[i] = upstream_hash(diagram->boxes.items[i], hashes);
	/* From the sinks back, so that "feeds the same parts" can go by the folded ones. */
	for (size_t i = count; i--;) {
		uint64_t outputs = 0;

		vec_for(arrow, &diagram->boxes.items[i]->out)
			if (homes[(*arrow)->to->index])
				outputs += mix_arrow(homes[(*arrow)->to->index]->index, *arrow);

		autofree char *key = xasprintf("%llx", (unsigned long long)mix(hashes[i], outputs));
		json_int_t alike = member_number(first_alike, key, -1);

		homes[i] = alike < 0 ? add_box(&folded) : homes[alike];
		if (alike < 0)
			json_object_set_new(first_alike, key, json_integer(i));
	}
	vec_for(box, &diagram->boxes) {
		struct box *home = homes[(*box)->index];

		json_array_extend(home->devices, (*box)->devices);
		home->health = (*box)->health;
		home->suspect = (*box)->suspect;
	}
	vec_for(arrow, &diagram->arrows)
		fold_arrow(&folded, **arrow, homes);
	clear(diagram);
	*diagram = folded;
	sort_upstream_first(diagram);
}
