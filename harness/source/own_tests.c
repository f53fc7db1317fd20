// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/source/own_tests.h"

#include <ctype.h>
#include <glob.h>
#include <string.h>

#include "base/text.h"

#define MAX_SCRIPT (1 << 20)
#define MAX_NAME 100
#define MAX_SECONDS 86400

static void list_of(const struct subject *subject, const struct scope *scope, test_list *tests)
{
	vec_for(own, &scope->own_tests)
		if (own->subject == subject)
			vec_push(tests, (struct test){ .cpu = -1,
						       .own = own,
						       .seconds = own->seconds,
						       .target = xstrdup(own->name) });
}

static void list_scripts(const struct scope *scope, test_list *tests)
{
	list_of(&each_script, scope, tests);
}

static void list_perf_tests(const struct scope *scope, test_list *tests)
{
	list_of(&each_perf_test, scope, tests);
}

static void list_modules(const struct scope *scope, test_list *tests)
{
	list_of(&each_kunit_module, scope, tests);
}

const struct subject each_script = { .name = "script", .list = list_scripts };
const struct subject each_perf_test = { .name = "script", .list = list_perf_tests };
const struct subject each_kunit_module = { .name = "module", .list = list_modules };

char *script_read(const char *path, bool *is_clean, struct error *error)
{
	size_t size, kept = 0;
	char *text = file_read(path, MAX_SCRIPT, &size, error);

	if (!text)
		return NULL;
	if (memchr(text, '\0', size)) {
		error_set(error, "%s: not a script, since it is not plain text", path);
		free(text);
		return NULL;
	}
	for (size_t at = byte_order_mark_length(text); at < size; at++)
		if (text[at] != '\r' || text[at + 1] != '\n')
			text[kept++] = text[at];
	text[kept] = '\0';
	if (is_clean)
		*is_clean = kept == size;
	return text;
}

/* Dots divide a test's name, so that of "a" would otherwise cover that of "a.b". */
static char *name_from(const char *location)
{
	const char *file = basename(location), *ending = strrchr(file, '.') ?: "";
	bool has_ending = ending != file && (!strcasecmp(ending, ".sh") || !strcasecmp(ending, ".bash"));
	char *name = xasprintf("%.*s", (int)(strlen(file) - (has_ending ? strlen(ending) : 0)), file);

	for (char *at = name; *at; at++)
		if (!isalnum((unsigned char)*at) && *at != '-')
			*at = '_';
	return name;
}

static bool add(own_test_list *tests, const struct subject *subject, const char *option, const char *location,
		const char *argument, unsigned seconds, struct error *error)
{
	autofree char *name = name_from(location);

	if (!*name || strlen(name) > MAX_NAME)
		return error_set(error, "%s '%s': a test needs a name of 1 to %d characters", option,
				 location, MAX_NAME);
	vec_for(earlier, tests)
		if (earlier->subject == subject && strcasecmp(earlier->name, name) == 0)
			return error_set(error, "%s: %s and %s would both be the test '%s'; rename one",
					 option, earlier->location, location, name);
	vec_push(tests, (struct own_test){ subject, xstrdup(name), xstrdup(location), option,
					   xstrdup(argument), seconds });
	return true;
}

/* The value in a line "# timeout=VALUE", or NULL for any other line. */
static char *timeout_in(char *line)
{
	if (*line != '#')
		return NULL;
	line = text_trim(line + 1);
	if (strncasecmp(line, "timeout", strlen("timeout")) != 0)
		return NULL;
	line = text_trim(line + strlen("timeout"));
	return *line == '=' ? text_trim(line + 1) : NULL;
}

bool own_tests_add_script(own_test_list *tests, const char *path, struct error *error)
{
	autofree char *text = script_read(path, NULL, error);
	bool has_command = false;
	uint64_t seconds = 0;

	if (!text)
		return false;
	for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
		line = text_trim(line);
		has_command |= *line && *line != '#';

		const char *value = timeout_in(line);

		if (value && !(text_to_number(value, &seconds) && seconds && seconds <= MAX_SECONDS))
			return error_set(error,
					 "%s: the timeout '%.40s' is not a number of seconds from 1 to %d",
					 path, value, MAX_SECONDS);
	}
	return has_command
		       ? add(tests, &each_script, "--script", path, path, seconds, error)
		       : error_set(error, "%s: the script has no command, so it would test nothing", path);
}

static char *glob_quoted(const char *text)
{
	char *quoted = xcalloc(2 * strlen(text) + 1, 1);

	for (char *at = quoted; *text; *at++ = *text++)
		if (strchr("\\*?[]{},", *text))
			*at++ = '\\';
	return quoted;
}

bool own_tests_add_perf_folder(own_test_list *tests, const char *folder, struct error *error)
{
	autofree char *quoted = glob_quoted(folder);
	autofree char *pattern = xasprintf("%s/{*coresight*,coresight/*,test_arm_spe*}.sh", quoted);
	glob_t found;
	bool added =
		glob(pattern, GLOB_BRACE, NULL, &found) == 0 ||
		error_set(error,
			  "--perf-tests %s: no test of CoreSight or SPE is there; name perf's tests/shell",
			  folder);

	for (size_t i = 0; added && i < found.gl_pathc; i++)
		added = add(tests, &each_perf_test, "--perf-tests", found.gl_pathv[i], folder, 0, error);
	globfree(&found);
	return added;
}

bool own_tests_add_kunit_module(own_test_list *tests, const char *module, struct error *error)
{
	if (*module == '-' || strpbrk(module, "/."))
		return error_set(error, "--kunit '%s' is not a module's name, such as coresight-kunit-tests",
				 module);
	return add(tests, &each_kunit_module, "--kunit", module, module, 0, error);
}

void own_tests_free(own_test_list *tests)
{
	vec_for(own, tests) {
		free(own->name);
		free(own->location);
		free(own->argument);
	}
	vec_free(tests);
}
