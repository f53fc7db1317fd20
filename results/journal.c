// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * results.json while a run goes on. The file is laid out as header, results, state, so that saving after a
 * test serialises and writes only that test's result and the few bytes of state. A result is kept as that
 * text alone until someone asks for the run. As objects it is ten times as large, and slows every later
 * fork().
 */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/masking.h"
#include "base/text.h"
#include "base/twin_file.h"
#include "results/results.h"

struct journal {
	char *path;
	struct twin_file file;
	bool saved; /* the last save succeeded */
	json_t *run, *running;
	char *text;
	size_t size, capacity;
	size_t unread, unread_at; /* how many results `run` lacks, and where in the text they begin */
};

static int append_bytes(const char *bytes, size_t size, void *context)
{
	struct journal *journal = context;

	if (journal->size + size > journal->capacity) {
		journal->capacity = 2 * (journal->size + size);
		journal->text = xreallocarray(journal->text, journal->capacity, 1);
	}
	memcpy(journal->text + journal->size, bytes, size);
	journal->size += size;
	return 0;
}

static void append_text(struct journal *journal, const char *text)
{
	append_bytes(text, strlen(text), journal);
}

static void append_json(struct journal *journal, const json_t *value)
{
	/* Fifteen digits keep 0.1 from being written as 0.10000000000000001. */
	json_dump_callback(value, append_bytes, journal, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
}

static void append_result(struct journal *journal, size_t index, const json_t *result)
{
	/* Anybody may read this file. What is masked here is whole in the test's evidence. */
	json_auto_t *masked = json_masked(result);

	append_text(journal, index ? ",\n  " : "\n  ");
	append_json(journal, masked);
}

static void read_results_back(struct journal *journal)
{
	for (size_t at = journal->unread_at; journal->unread; journal->unread--) {
		json_error_t end;

		at += journal->text[at] == ',';

		json_t *result = json_loadb(journal->text + at, journal->size - at,
					    JSON_DISABLE_EOF_CHECK | JSON_ALLOW_NUL, &end);

		/* We wrote the text, so only memory can be lacking. No run may end without one of its
		 * results. */
		if (json_array_append_new(json_object_get(journal->run, "results"), result) != 0)
			abort();
		at += end.position;
	}
}

static bool changes_with_each_test(const char *key)
{
	return strcmp(key, "results") == 0 || text_starts_with(key, "running") ||
	       strcmp(key, "complete") == 0;
}

static void serialise_all_but_state(struct journal *journal)
{
	const char *key;
	json_t *value;

	twin_file_rest(&journal->file);
	journal->size = 0;
	append_text(journal, "{");
	json_object_foreach(journal->run, key, value) {
		if (changes_with_each_test(key))
			continue;

		json_auto_t *name = json_string(key);

		append_json(journal, name);
		append_text(journal, ": ");
		append_json(journal, value);
		append_text(journal, ",\n ");
	}
	append_text(journal, "\"results\": [");
	for (size_t i = 0; i < json_array_size(json_object_get(journal->run, "results")); i++)
		append_result(journal, i, json_array_get(json_object_get(journal->run, "results"), i));
}

static bool save(struct journal *journal, bool complete, struct error *error)
{
	size_t size_without_state = journal->size;

	run_set_running(journal->run, journal->running);
	json_object_set_new(journal->run, "complete", json_boolean(complete));
	append_text(journal, "\n ],\n \"running\": ");
	append_json(journal, json_object_get(journal->run, "running"));
	if (json_object_get(journal->run, "running_with")) {
		append_text(journal, ",\n \"running_with\": ");
		append_json(journal, json_object_get(journal->run, "running_with"));
	}
	append_text(journal, complete ? ",\n \"complete\": true}\n" : ",\n \"complete\": false}\n");
	journal->saved =
		twin_file_save(&journal->file, journal->text, journal->size, size_without_state, error);
	journal->size = size_without_state;
	return journal->saved;
}

/* Of two runs given the same folder at once, only one gets it. */
static bool claim(const char *path, struct error *error)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);

	if (fd < 0 && errno == EEXIST)
		return error_set(error, "%s: holds an earlier run; name another folder with -o", path);
	if (fd < 0)
		return error_set(error, "%s: %m", path);
	close(fd);
	return true;
}

struct journal *journal_create(const char *folder, const json_t *header, struct error *error)
{
	autofree char *path = xasprintf("%s/" RESULTS_FILE, folder);

	if (!folder_create(folder, error) || !claim(path, error))
		return NULL;

	struct journal *journal = xcalloc(1, sizeof(*journal));

	journal->file.path = journal->path = xstrdup(path);
	journal->run = json_pack("{s:i}", "format", RESULTS_FORMAT);
	json_object_update(journal->run, (json_t *)header);
	json_object_set_new(journal->run, "suspects", json_array());
	json_object_set_new(journal->run, "results", json_array());
	serialise_all_but_state(journal);
	if (save(journal, false, error))
		return journal;
	unlink(path);
	journal_close(journal);
	return NULL;
}

bool journal_update(struct journal *journal, json_t *result, const json_t *running, struct error *error)
{
	json_t *results = json_object_get(journal->run, "results");

	if (!result && journal->saved && json_equal(running, journal->running))
		return true;
	if (result) {
		journal->unread_at = journal->unread ? journal->unread_at : journal->size;
		append_result(journal, json_array_size(results) + journal->unread++, result);
	}
	json_decref(journal->running);
	journal->running = json_deep_copy(running);
	return save(journal, false, error);
}

static bool finish(struct journal *journal, const json_t *trailer, bool complete, struct error *error)
{
	read_results_back(journal);
	json_object_update(journal->run, (json_t *)trailer);
	serialise_all_but_state(journal);

	bool saved = save(journal, complete, error);

	twin_file_rest(&journal->file);
	return saved;
}

bool journal_complete(struct journal *journal, const json_t *trailer, struct error *error)
{
	json_array_clear(journal->running);
	return finish(journal, trailer, true, error);
}

bool journal_abandon(struct journal *journal, const json_t *trailer, struct error *error)
{
	return finish(journal, trailer, false, error);
}

bool run_save(const json_t *run, const char *folder, struct error *error)
{
	struct journal *journal = journal_create(folder, NULL, error);

	if (!journal)
		return false;
	journal->running = run_running(run);

	bool saved = finish(journal, run, json_is_true(json_object_get(run, "complete")), error);

	journal_close(journal);
	return saved;
}

json_t *journal_run(struct journal *journal)
{
	read_results_back(journal);
	return journal->run;
}

void journal_close(struct journal *journal)
{
	if (!journal)
		return;
	json_decref(journal->run);
	json_decref(journal->running);
	free(journal->text);
	free(journal->path);
	free(journal);
}
