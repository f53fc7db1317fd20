// SPDX-License-Identifier: GPL-2.0-or-later
#include "results/lcov.h"

#include <string.h>

#include "base/file.h"
#include "base/text.h"

#define LCOV_LIMIT (256 << 20)

bool lcov_add(json_t *files, const char *path, struct error *error)
{
	autofree char *text = file_read(path, LCOV_LIMIT, NULL, error);
	json_t *lines = NULL;
	char *rest = text;

	for (char *line; (line = strsep(&rest, "\n"));) {
		char *value = text_trim(line), *kind = strsep(&value, ":");

		if (value && strcmp(kind, "SF") == 0) {
			if (!json_object_get(files, value))
				json_object_set_new(files, value, json_object());
			lines = json_object_get(files, value);
		} else if (value && strcmp(kind, "DA") == 0) {
			const char *number = strsep(&value, ",");

			json_object_set_new(
				lines, number,
				json_boolean(member_flag(lines, number) || (value && *value != '0')));
		}
	}
	return text;
}

bool lcov_save(json_t *files, const char *path, struct error *error)
{
	autofree char *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);
	const char *file, *number;
	json_t *lines, *ran;

	json_object_foreach(files, file, lines) {
		size_t hit = 0;

		fprintf(out, "TN:\nSF:%s\n", file);
		json_object_foreach(lines, number, ran) {
			fprintf(out, "DA:%s,%d\n", number, json_is_true(ran));
			hit += json_is_true(ran);
		}
		fprintf(out, "LF:%zu\nLH:%zu\nend_of_record\n", json_object_size(lines), hit);
	}
	fclose(out);
	return file_replace(path, text, size, error);
}
