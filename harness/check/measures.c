// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/check/measures.h"

static int compare(const void *one, const void *other)
{
	uint64_t first = *(const uint64_t *)one, second = *(const uint64_t *)other;

	return (first > second) - (first < second);
}

uint64_t measures_usual(measure_list *measures)
{
	if (!measures->count)
		return 0;
	qsort(measures->items, measures->count, sizeof(*measures->items), compare);
	return measures->items[measures->count * 3 / 4];
}
