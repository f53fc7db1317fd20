// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/test/evidence_folder.h"

#include <elf.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#include "base/text.h"
#include "results/results.h"

#define FACTS_LIMIT (256 << 20)

bool evidence_write_file(const char *path, const char *bytes, size_t size, struct error *error)
{
	bool is_program = size >= SELFMAG && memcmp(bytes, ELFMAG, SELFMAG) == 0;

	return file_replace_for(is_program ? FOR_OWNER_TO_RUN : FOR_OWNER, path, bytes, size, error);
}

static bool save_file(const struct evidence *evidence, const char *name, const char *folder,
		      struct error *error)
{
	size_t size;
	autofree char *path = xasprintf("%s/%s", folder, name), *bytes = evidence_read(evidence, name, &size);

	if (!bytes)
		return error_set(error, "%s: %m", path);
	return evidence_write_file(path, bytes, size, error);
}

bool evidence_save(const struct evidence *evidence, const char *folder, struct error *error)
{
	json_auto_t *facts = evidence_to_json(evidence), *names = json_array();

	if (!folder_create(folder, error))
		return false;
	vec_for(file, &evidence->files) {
		if (!save_file(evidence, file->name, folder, error))
			return false;
		json_array_append_new(names, json_text(file->name));
	}
	json_object_set(facts, "files", names);

	autofree char *text = json_dumps(facts, JSON_INDENT(1));
	autofree char *path = xasprintf("%s/" EVIDENCE_FILE, folder);

	return evidence_write_file(path, text, strlen(text), error);
}

static bool open_files(struct evidence *evidence, const json_t *names, const char *folder,
		       struct error *error)
{
	json_t *entry;
	size_t i;

	json_array_foreach(names, i, entry) {
		const char *name = json_string_value(entry);

		if (!name || strchr(name, '/'))
			return error_set(error, "%s/" EVIDENCE_FILE ": \"files\" must hold plain names",
					 folder);

		autofree char *path = xasprintf("%s/%s", folder, name);
		int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
		struct stat status;

		if (fd < 0)
			return error_set(error, "%s: %m", path);
		vec_push(&evidence->files, (struct attachment){ xstrdup(name), fd });
		if (fstat(fd, &status) != 0 || !S_ISREG(status.st_mode))
			return error_set(error, "%s: not a regular file", path);
	}
	return true;
}

struct evidence *evidence_load(const char *folder, struct error *error)
{
	autofree char *path = xasprintf("%s/" EVIDENCE_FILE, folder);
	autofree char *text = file_read(path, FACTS_LIMIT, NULL, error);
	json_error_t syntax;
	struct error problem;

	if (!text)
		return NULL;

	json_auto_t *json = json_loads(text + byte_order_mark_length(text), 0, &syntax);
	struct evidence *evidence = json ? evidence_from_json(json, &problem) : NULL;

	if (!json)
		error_set(error, "%s: line %d: %s", path, syntax.line, syntax.text);
	else if (!evidence)
		error_set(error, "%s: %s", path, problem.text);
	else if (open_files(evidence, json_object_get(json, "files"), folder, error))
		return evidence;
	evidence_free(evidence);
	return NULL;
}

bool evidence_is_whole(const char *folder)
{
	autofree char *path = xasprintf("%s/" EVIDENCE_FILE, folder);
	json_auto_t *facts = json_load_file(path, 0, NULL);
	const json_t *names = json_object_get(facts, "files");

	for (size_t i = 0; i < json_array_size(names); i++)
		if (!path_exists("%s/%s", folder, element_text(names, i)))
			return false;
	return facts;
}
