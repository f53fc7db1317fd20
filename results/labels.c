// SPDX-License-Identifier: GPL-2.0-or-later
#include "results/labels.h"

#include <ctype.h>
#include <string.h>

#include "base/file.h"
#include "base/text.h"

#define MOST_LABELS 64
#define LONGEST_LABEL 1024

bool labels_add(json_t *labels, const char *text, struct error *error)
{
	autofree char *copy = xstrdup(text);
	char *rest = copy, *key = text_trim(strsep(&rest, "="));
	json_auto_t *value = rest ? json_text(text_trim(rest)) : NULL;

	for (char *at = key; *at; at++)
		*at = (char)tolower((unsigned char)*at);
	if (strlen(text) > LONGEST_LABEL)
		return error_set(error, "'%.20s...' is longer than the limit of %d bytes", text,
				 LONGEST_LABEL);
	if (!*key || !json_string_length(value))
		return error_set(error, "'%s' is not of the form KEY=VALUE, as in board=juno-07", text);
	if (key[strspn(key, "abcdefghijklmnopqrstuvwxyz0123456789_.-")])
		return error_set(error, "'%s' has a key with other characters than letters, digits and _.-",
				 text);
	if (json_object_get(labels, key) && !json_equal(json_object_get(labels, key), value))
		return error_set(error, "'%s' gives %s a second value", text, key);
	json_object_set(labels, key, value);
	return json_object_size(labels) <= MOST_LABELS ||
	       error_set(error, "'%s' is past the limit of %d labels", text, MOST_LABELS);
}

bool labels_add_defaults(json_t *labels, const char *path, struct error *error)
{
	if (!path_exists("%s", path))
		return true;

	autofree char *text = file_read(path, (size_t)2 * MOST_LABELS * LONGEST_LABEL, NULL, error);
	char *rest = text ? text + byte_order_mark_length(text) : NULL;
	json_auto_t *defaults = json_object();
	struct error problem;

	for (size_t number = 1; rest; number++) {
		const char *line = text_trim(strsep(&rest, "\n"));

		if (*line && *line != '#' && !labels_add(defaults, line, &problem))
			return error_set(error, "%s:%zu: %s", path, number, problem.text);
	}
	json_object_update_missing(labels, defaults);
	return text;
}

const char *run_label(const json_t *run, const char *key)
{
	return member_text(json_object_get(run, "labels"), key);
}

const char *run_model(const json_t *run)
{
	return member_text(json_object_get(run, "system"), "model");
}

const char *run_kernel(const json_t *run)
{
	return member_text(json_object_get(run, "system"), "kernel");
}
