// SPDX-License-Identifier: GPL-2.0-or-later
#include "results/shards.h"

#include <string.h>

#include "base/text.h"
#include "results/labels.h"

/* What the shards of one run have in common: a member of the run, or one of that member's. */
static const struct {
	const char *outer, *inner;
	const char *difference;
} common[] = {
	{ "shard", "count", "is of another number of shards than" },
	{ NULL, "version", "is from another version of csroute than" },
	{ "system", "model", "is from another kind of board than" },
	{ "system", "kernel", "is from another kernel than" },
	{ "system", "kernel_build", "is from another build of the kernel than" },
	{ "labels", KERNEL_LABEL, "has another label " KERNEL_LABEL " than" },
	{ "labels", "vboard-qemu", "is from another version of QEMU than" },
	{ "labels", "vboard-model", "is from another build of the hardware model than" },
	{ "labels", "vboard-kernel", "is from another package of the kernel than" },
	{ "shard", "commits", "is of other commits than" },
	{ "shard", "options", "was given other options than" },
	{ "shard", "strict", "differs in --strict from" },
	{ NULL, "repeats", "differs in --repeat from" },
};

static const json_t *member_at(const json_t *run, const char *outer, const char *inner)
{
	return json_object_get(outer ? json_object_get(run, outer) : run, inner) ?: json_null();
}

/* From each test of the whole plan to its shard. The order may differ from boot to boot. */
static json_t *split_of(const json_t *run)
{
	const json_t *names = member_at(run, "shard", "tests"),
		     *numbers = member_at(run, "shard", "shard_of");
	json_t *split = json_object();

	for (size_t i = 0; i < json_array_size(names); i++)
		json_object_set(split, element_text(names, i), json_array_get(numbers, i) ?: json_null());
	return split;
}

/* A key under which the objects differ, or NULL. */
static const char *first_difference(const json_t *one, const json_t *other)
{
	const char *key;
	json_t *value;

	json_object_foreach((json_t *)one, key, value)
		if (!json_equal(value, json_object_get(other, key)))
			return key;
	json_object_foreach((json_t *)other, key, value)
		if (!json_object_get(one, key))
			return key;
	return NULL;
}

static bool belongs_with(const struct saved_shard *other, const char *name, const json_t *run,
			 struct error *error)
{
	/* A check knows its kernel and its csroute only from its boots. */
	bool have_booted = !run_is_driver_check(run) ||
			   (*member_text(run, "started") && *member_text(other->run, "started"));

	if (run_is_driver_check(run) != run_is_driver_check(other->run))
		return error_set(error, "of %s and %s, one is a run and the other a driver check",
				 other->name, name);
	for (size_t i = 0; i < ARRAY_SIZE(common); i++)
		if ((have_booted || strcmp(common[i].outer ?: "", "shard") == 0) &&
		    !json_equal(member_at(run, common[i].outer, common[i].inner),
				member_at(other->run, common[i].outer, common[i].inner)))
			return error_set(error, "%s %s %s", name, common[i].difference, other->name);

	json_auto_t *split = split_of(run), *other_split = split_of(other->run);
	const char *built =
		first_difference(member_at(run, "shard", "builds"), member_at(other->run, "shard", "builds"));
	const char *test = first_difference(split, other_split);

	if (built)
		return error_set(error, "%s is from another build of %s than %s", name, built, other->name);
	return !test ||
	       error_set(error, "%s has another plan than %s, as for %s; the options or the devices differ",
			 name, other->name, test);
}

static const struct saved_shard *first_of(const struct shards *shards)
{
	vec_for(shard, shards)
		if (shard->run)
			return shard;
	return NULL;
}

bool shards_add(void *context, const char *name, json_t *run, size_t count, struct error *error)
{
	struct shards *shards = context;
	json_int_t index = member_number(run_shard(run), "index", 0),
		   of = member_number(run_shard(run), "count", 0);

	if (index < 1 || index > of || of > MAX_SHARDS)
		return error_set(error, "%s: not a shard, or one that was cut off before it said so", name);
	if (shards->count && !belongs_with(first_of(shards), name, run, error))
		return false;
	if (!shards->count)
		*shards = (struct shards){ xcalloc(of, sizeof(*shards->items)), of };

	struct saved_shard *place = &shards->items[index - 1];

	if (place->run)
		return error_set(error, "%s and %s are both shard %lld of %lld", place->name, name, index,
				 of);
	*place = (struct saved_shard){ xstrdup(name), json_incref(run) };
	return true;
}

void shards_free(struct shards *shards)
{
	vec_for(shard, shards) {
		free(shard->name);
		json_decref(shard->run);
	}
	free(shards->items);
}

const json_t *shards_first(const struct shards *shards)
{
	const struct saved_shard *first = first_of(shards);

	return first ? first->run : NULL;
}

bool shards_are_complete(const struct shards *shards)
{
	vec_for(shard, shards)
		if (!run_is_complete(shard->run))
			return false;
	return true;
}

static json_t *message_of(const json_t *run)
{
	const char *board = run_label(run, BOARD_LABEL);
	size_t results = json_array_size(json_object_get(run, "results"));
	json_int_t seed = member_number(run, "seed", -1);
	autofree char *with_seed = seed < 0 ? xstrdup("") : xasprintf(", seed %lld", seed);

	if (!run)
		return json_string("missing");
	return json_sprintf("%s%zu result%s%s%s%s", run_is_complete(run) ? "" : "cut off after ", results,
			    results == 1 ? "" : "s", *board ? " on " : "", board, with_seed);
}

json_t *shards_describe(const struct shards *shards)
{
	json_t *list = json_array();

	vec_for(shard, shards)
		json_array_append_new(list, json_pack("{s:b, s:o, s:O*, s:O*, s:O*, s:O*}", "complete",
						      run_is_complete(shard->run), "message",
						      message_of(shard->run), "started",
						      json_object_get(shard->run, "started"), "command",
						      json_object_get(shard->run, "command"), "seed",
						      json_object_get(shard->run, "seed"), "labels",
						      json_object_get(shard->run, "labels")));
	return list;
}
