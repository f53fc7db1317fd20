// SPDX-License-Identifier: GPL-2.0-or-later
/* Reads a run back: from its folder, its results.json, or a console's log. */
#include <string.h>

#include "base/file.h"
#include "base/input_file.h"
#include "base/text.h"
#include "results/driver_check.h"
#include "results/embed_format.h"
#include "results/log_runs.h"

#define RESULTS_SIZE_LIMIT ((size_t)256 << 20)

static bool run_validate(const json_t *run, const char *path, struct error *error)
{
	const json_t *results = json_object_get(run, "results");
	json_int_t format = member_number(run, "format", 0);

	if (format > RESULTS_FORMAT)
		return error_set(error,
				 "%s: has format %lld, and this csroute reads format %d; use a newer one",
				 path, format, RESULTS_FORMAT);
	if (format < 1 || !json_is_array(results))
		return error_set(error, "%s: not the results of a run: it lacks %s", path,
				 format < 1 ? "a whole number for \"format\"" : "a list of \"results\"");
	for (size_t i = 0; i < json_array_size(results); i++)
		if (!*member_text(json_array_get(results, i), "name"))
			return error_set(error, "%s: result %zu has no name", path, i + 1);
	return true;
}

static json_t *run_parse(const char *text, size_t size, const char *path, struct error *error)
{
	size_t start = byte_order_mark_length(text);
	json_error_t problem;
	json_auto_t *run = json_loadb(text + start, size - start, JSON_REJECT_DUPLICATES, &problem);

	if (run)
		return run_validate(run, path, error) ? json_incref(run) : NULL;
	if (size == 0)
		error_set(error, "%s: is empty", path);
	else if ((size_t)problem.position >= size - start && text[start] == '{')
		error_set(error, "%s: is cut off at line %d", path, problem.line);
	else
		error_set(error, "%s:%d: not valid JSON: %s", path, problem.line, problem.text);
	return NULL;
}

static bool is_results_file(const char *path)
{
	const char *ending = strcasestr(basename(path), ".json") ?: "";

	return strcasecmp(ending, ".json") == 0 || strcasecmp(ending, ".json.gz") == 0;
}

/* Leaves the parser's error in place if the file was meant as results. */
static void explain_other_file(const char *path, const char *text, size_t size, struct error *error)
{
	bool is_json = text[byte_order_mark_length(text)] == '{';

	if (is_json && size > RESULTS_SIZE_LIMIT)
		error_set(error, "%s: larger than the limit of %zu MiB", path, RESULTS_SIZE_LIMIT >> 20);
	else if (is_json && strcmp(basename(path), "evidence.json") == 0)
		error_set(error, "%s: the facts of one test; give its folder to 'csroute check'", path);
	else if (is_json || !size ||
		 (!strstr(text, EMBED_MARK "~") && input_is_other_kind(path, text, size, error)))
		return;
	else if (!is_results_file(path))
		error_set(error, "%s: not valid JSON, and not the log of a 'csroute run --embed'%s", path,
			  strstr(text, "TAP version") ? "; for a run without --embed, give its folder" : "");
}

/* Leaves `*run` NULL and returns the log if the file is one. With neither, there is an error. */
static struct log *open_file(const char *path, json_t **run, struct error *error)
{
	size_t size;
	autofree char *text =
		input_read(path, is_results_file(path) ? RESULTS_SIZE_LIMIT : LOG_SIZE_LIMIT, &size, error);

	*run = text && size <= RESULTS_SIZE_LIMIT ? run_parse(text, size, path, error) : NULL;
	if (!text || *run)
		return NULL;

	struct log *log = log_parse(text, size);
	size_t count = log_run_count(log);

	if (count && count <= MOST_RUNS_IN_A_LOG)
		return log;
	if (count)
		error_set(error, "%s: holds more than the limit of %d runs", path, MOST_RUNS_IN_A_LOG);
	else
		explain_other_file(path, text, size, error);
	log_free(log);
	return NULL;
}

struct log *log_load(const char *path, struct error *error)
{
	json_auto_t *run = NULL;
	struct log *log = open_file(path, &run, error);

	if (run)
		error_set(error, "%s: holds the results themselves, and is no log", path);
	return log;
}

static json_t *take_run(const struct log *log, size_t index, const char *name, struct error *error)
{
	json_auto_t *run = log_run(log, index);

	return run_validate(run, name, error) ? json_incref(run) : NULL;
}

/* In "console.log:2", the 2 is the number of a run. Zero if `path` names a file as it stands. */
static size_t split_run_number(char *path)
{
	char *colon = strrchr(path, ':');
	uint64_t number;

	if (!colon || path_exists("%s", path) || !text_to_number(colon + 1, &number) || !number)
		return 0;
	*colon = '\0';
	return number;
}

static char *results_in(const char *folder)
{
	bool is_gzipped =
		!path_exists("%s/" RESULTS_FILE, folder) && path_exists("%s/" RESULTS_FILE ".gz", folder);

	return xasprintf("%s/" RESULTS_FILE "%s", folder, is_gzipped ? ".gz" : "");
}

bool runs_load(const char *path, run_visitor *visit, void *context, struct error *error)
{
	if (*path && is_driver_check(path)) {
		json_auto_t *check = driver_check_load(path, error);

		return check && visit(context, path, check, 1, error);
	}

	autofree char *file = *path && path_exists("%s/.", path) ? results_in(path) : xstrdup(path);
	size_t wanted = split_run_number(file);
	json_auto_t *plain = NULL;
	struct log *log = open_file(file, &plain, error);
	size_t count = log ? log_run_count(log) : plain != NULL;
	bool read = count;

	if (read && wanted > count)
		read = error_set(error, "%s: has no run %zu, only %zu", file, wanted, count);
	for (size_t number = wanted ?: 1; read && number <= (wanted ?: count); number++) {
		autofree char *name = count > 1 ? xasprintf("%s:%zu", file, number) : xstrdup(path);
		json_auto_t *run = log ? take_run(log, number - 1, name, error) : json_incref(plain);

		read = run && visit(context, name, run, wanted ? 1 : count, error);
	}
	log_free(log);
	return read;
}

/* The last run of several could be green while an earlier one failed, so the user has to choose. */
static bool take_only_run(void *context, const char *name, json_t *run, size_t count, struct error *error)
{
	int file = (int)(count > 1 ? strrchr(name, ':') - name : 0);

	if (count > 1)
		return error_set(error, "%.*s: holds %zu runs; name one, from %s to %.*s:%zu", file, name,
				 count, name, file, name, count);
	*(json_t **)context = json_incref(run);
	return true;
}

json_t *run_or_check_load(const char *path, struct error *error)
{
	json_t *run = NULL;

	runs_load(path, take_only_run, &run, error);
	return run;
}

json_t *run_load(const char *path, struct error *error)
{
	if (!*path || !is_driver_check(path))
		return run_or_check_load(path, error);
	error_set(error, "%s: the folder of a driver check; name one of the boots in it", path);
	return NULL;
}
