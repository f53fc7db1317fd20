// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/shard.h"

#include <string.h>

#include "base/text.h"

bool shard_parse(struct shard *shard, const char *text, struct error *error)
{
	autofree char *copy = xstrdup(text);
	char *rest = copy, *first = strsep(&rest, "/");
	uint64_t index, count;

	if (!rest || !text_to_number(text_trim(first), &index) || !text_to_number(text_trim(rest), &count))
		return error_set(error, "--shard '%s' is not of the form I/N, as in 2/4", text);
	if (count > MAX_SHARDS)
		return error_set(error, "--shard '%s' is past the limit of 1,024 shards", text);
	if (index < 1 || index > count)
		return error_set(error, "--shard '%s': I counts from 1 to N", text);
	*shard = (struct shard){ index, count };
	return true;
}
