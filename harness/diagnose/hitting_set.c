// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/diagnose/hitting_set.h"

#define BUDGET 20000000

struct search {
	const index_list *involved;
	size_t failures, work;
	index_list *failures_of; /* each part */
	size_t *hits;            /* of each failure, by the picked parts */
	index_list picked, best;
	bool found;
};

static size_t gain(struct search *search, size_t part)
{
	size_t newly_hit = 0;

	vec_for(failure, &search->failures_of[part])
		newly_hit += !search->hits[*failure];
	search->work += search->failures_of[part].count;
	return newly_hit;
}

static void add_hits(struct search *search, size_t part, int amount)
{
	vec_for(failure, &search->failures_of[part])
		search->hits[*failure] += amount;
}

static bool can_improve(const struct search *search)
{
	return !search->found || (search->picked.count + 1 < search->best.count && search->work < BUDGET);
}

static void search_from(struct search *search, size_t failure)
{
	while (failure < search->failures && (search->hits[failure] || !search->involved[failure].count))
		failure++;
	if (failure == search->failures) {
		search->found = true;
		search->best.count = 0;
		vec_for(part, &search->picked)
			vec_push(&search->best, *part);
		return;
	}

	const index_list *options = &search->involved[failure];
	autofree size_t *gains = xcalloc(options->count, sizeof(*gains));

	for (size_t i = 0; i < options->count; i++)
		gains[i] = gain(search, options->items[i]);
	while (can_improve(search)) {
		size_t choice = 0;

		for (size_t i = 1; i < options->count; i++)
			if (gains[i] > gains[choice])
				choice = i;
		if (!gains[choice])
			return;
		vec_push(&search->picked, options->items[choice]);
		add_hits(search, options->items[choice], 1);
		search_from(search, failure + 1);
		/* A part that adds nothing to the one just tried cannot do better in its place. */
		for (size_t i = 0; i < options->count; i++)
			if (gains[i] && !gain(search, options->items[i]))
				gains[i] = 0;
		add_hits(search, options->items[choice], -1);
		search->picked.count--;
	}
}

index_list hitting_set(const index_list *involved, size_t failures, size_t parts)
{
	autofree index_list *failures_of = xcalloc(parts, sizeof(*failures_of));
	autofree size_t *hits = xcalloc(failures, sizeof(*hits));
	struct search search = { involved, failures, .failures_of = failures_of, .hits = hits };

	for (size_t failure = 0; failure < failures; failure++)
		vec_for(part, &involved[failure])
			vec_push(&failures_of[*part], failure);
	search_from(&search, 0);
	for (size_t part = 0; part < parts; part++)
		vec_free(&failures_of[part]);
	vec_free(&search.picked);
	return search.best;
}
