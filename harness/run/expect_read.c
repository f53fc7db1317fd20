// SPDX-License-Identifier: GPL-2.0-or-later
/* Reads an --expect file. A slip that would make a line excuse more than its author meant is refused. */
#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

#include "base/file.h"
#include "base/text.h"
#include "harness/run/expect_lines.h"
#include "harness/test/case.h"
#include "harness/test/known_bug.h"

#define EXPECT_SIZE_LIMIT (1 << 20)
#define BLANKS " \t"
#define QUOTES "\"'"
#define QUOTE_ADVICE "if it is part of the reason, put the reason in quotes"

/* People set a reason off with a colon, a dash or a comment sign. A skip's comment is no reason. */
static char *skip_separators(char *text, enum declared what)
{
	return text + strspn(text, what == DECLARED_SKIP ? BLANKS ":=-" : BLANKS ":=#-");
}

/* Splits off the word at `*text`, less any quotes; `*more` tells whether a comma follows it. */
static char *take_pattern(char **text, bool *more)
{
	size_t length = strcspn(*text, BLANKS ",:#");
	char *word = *text, *rest = word + length + strspn(word + length, BLANKS);

	*more = *rest == ',';
	*text = *more ? rest + 1 + strspn(rest + 1, BLANKS) : rest;
	if (length >= 2 && strchr(QUOTES, word[0]) && word[length - 1] == word[0])
		return xasprintf("%.*s", (int)length - 2, word + 1);
	return xasprintf("%.*s", (int)length, word);
}

/* Whether the word can stand in a test's name only after the case: a CPU, a device or a number. */
static bool names_a_target(const char *word)
{
	static const char *const shapes[] = {
		"cpu+([0-9])?([.-]*)",
		"cpu[*?[]*",
		"@(trbe|etm|ete|core)+([0-9])",
		"tmc_et[bfr]+([0-9])",
		"*([0-9a-f])[0-9]*([0-9a-f])[-.]@(et[bfr]|tmc|cti|stm|smb)?(.*)",
		"armhc*",
		"+([0-9])",
		".*",
		"[*]*",
	};

	for (size_t i = 0; i < ARRAY_SIZE(shapes); i++)
		if (fnmatch(shapes[i], word, FNM_CASEFOLD | FNM_EXTMATCH) == 0)
			return true;
	return false;
}

static bool names_a_variant(const char *pattern, const char *word)
{
	autofree char *name = xasprintf("%.*s", (int)strcspn(pattern, "."), pattern);
	const struct test_case *test_case = case_find(name);

	for (size_t i = 0; test_case && test_case->variants && test_case->variants[i]; i++)
		if (strcasecmp(test_case->variants[i], word) == 0)
			return true;
	return false;
}

static bool check_pattern(const char *pattern, struct error *error)
{
	size_t length = strlen(pattern);
	bool valid = length && pattern[length - 1] != '.' && (*pattern == '*' || !names_a_target(pattern));

	for (const char *at = pattern; *at; at++)
		valid &= isalnum((unsigned char)*at) || strchr("_.-*?[]!", *at);
	return valid ||
	       error_set(error, "expected a test name or a pattern such as route.cpu3.*, not '%s'", pattern);
}

/* What follows "stage=" at `text`, or NULL if it starts otherwise. */
static char *after_stage_keyword(char *text)
{
	if (strncasecmp(text, "stage", strlen("stage")) != 0)
		return NULL;
	text += strlen("stage");
	text += tolower((unsigned char)*text) == 's';
	text += strspn(text, BLANKS);
	return *text == '=' ? text + 1 + strspn(text + 1, BLANKS) : NULL;
}

/* Without "stage=", a line is about every stage but those that tell of harm to the machine. */
static bool parse_stages(char **text, enum declared what, struct stage_set *stages, struct error *error)
{
	char *names = after_stage_keyword(*text);

	if (!names) {
		for (int stage = 0; stage < STAGES; stage++)
			stages->has[stage] = stage != STAGE_OOPS && stage != STAGE_CLEAN_UP;
		return what != DECLARED_UNCHECKED ||
		       error_set(error, "say which check cannot be made, as in: unchecked * stage=sink");
	}
	if (what == DECLARED_SKIP)
		return error_set(error, "a skip has no stage; for one check of a test, use: unchecked");
	if (what != DECLARED_XFAIL && what != DECLARED_UNCHECKED)
		return error_set(error, "only xfail and unchecked take a stage");
	for (bool more = true; more;) {
		autofree char *name = take_pattern(&names, &more);

		if (!stage_find(name))
			return error_set(error,
					 "no stage is named '%.40s'; see the \"stage\" of the test's result",
					 name);
		stages->has[stage_find(name)] = true;
	}
	/* An oops is found in the log, so it fails one of these stages as well. */
	stages->has[STAGE_KERNEL_LOG] |= stages->has[STAGE_OOPS];
	stages->has[STAGE_MACHINE] |= stages->has[STAGE_OOPS];
	*text = names;
	return true;
}

/* As in "erratum stage=flags", "stgae=flags", "stage flags" or just "flags". */
static bool check_for_stray_stage(const char *reason, bool has_stage, struct error *error)
{
	const char *separators = BLANKS "=:,;()[]" QUOTES;
	bool after_keyword = false;

	for (const char *at = reason; *(at += strspn(at, separators)); at += strcspn(at, separators)) {
		autofree char *word = xasprintf("%.*s", (int)strcspn(at, separators), at);
		const char *next = at + strlen(word) + strspn(at + strlen(word), BLANKS);
		bool is_keyword = fnmatch("*(-)stage?(s)", word, FNM_CASEFOLD | FNM_EXTMATCH) == 0;
		bool is_stage =
			stage_find(word) && (at == reason ? !has_stage : after_keyword || at[-1] == '=');

		if (is_stage || (*next == '=' && (is_keyword || at == reason)))
			return error_set(error,
					 "'%.40s' looks like a stage, which goes before the reason, as in: "
					 "xfail route.cpu1 stage=flags erratum; " QUOTE_ADVICE,
					 word);
		after_keyword = is_keyword;
	}
	return true;
}

/* As in "route cpu3 erratum", which would be about every route. */
static bool check_for_split_name(const char *pattern, const char *reason, struct error *error)
{
	reason += strspn(reason, "(" QUOTES);

	autofree char *word = xasprintf("%.*s", (int)strcspn(reason, BLANKS ",:)" QUOTES), reason);
	const char *next = reason + strlen(word) + strspn(reason + strlen(word), BLANKS);
	autofree char *joined = strcasecmp(word, "cpu") == 0
					? xasprintf("cpu%.*s", (int)strspn(next, "0123456789"), next)
					: xstrdup(word);
	autofree char *dotted = xasprintf("%s.", pattern), *piece = xasprintf(".%s.", joined);
	bool is_number = !joined[strspn(joined, "0123456789")];

	/* A number is more often an erratum's. */
	if (is_number || strcasestr(dotted, piece) ||
	    !(names_a_target(joined) || names_a_variant(pattern, joined)))
		return true;
	return error_set(error,
			 "'%.40s' looks like part of a test's name, which has no spaces, as in: "
			 "route.cpu3; " QUOTE_ADVICE,
			 word);
}

/* For the caller to free. NULL if it holds a slip. */
static char *take_reason(const struct declaration *last, char *text, bool has_stage, struct error *error)
{
	const char *closing = *text && strchr(QUOTES, *text) ? strrchr(text + 1, *text) : NULL;
	const char *after = closing ? closing + 1 + strspn(closing + 1, BLANKS) : NULL;

	if (after && (!*after || *after == '#'))
		return xasprintf("%.*s", (int)(closing - text - 1), text + 1);
	if (last->what == DECLARED_SKIP) {
		text[strcspn(text, "#")] = '\0';
		return xstrdup(text_trim(text));
	}
	if (last->what == DECLARED_XFAIL && !check_for_stray_stage(text, has_stage, error))
		return NULL;
	return last->what == DECLARED_BUG || check_for_split_name(last->pattern, text, error) ? xstrdup(text)
											      : NULL;
}

static bool check_bug(const char *name, struct error *error)
{
	return known_bug_find(name) ||
	       error_set(error, "no known bug is named '%.60s'; see 'csroute bugs'", name);
}

static bool parse_names(struct expectations *expectations, enum declared what, char *text, size_t line,
			struct error *error)
{
	size_t first = expectations->declarations.count;
	struct stage_set stages = { 0 };

	for (bool more = true; more;) {
		char *name = take_pattern(&text, &more);

		vec_push(&expectations->declarations,
			 (struct declaration){ .what = what, .pattern = name, .line = line });
		if (!(what == DECLARED_BUG ? check_bug(name, error) : check_pattern(name, error)))
			return false;
	}
	text = skip_separators(text, what);

	bool has_stage = after_stage_keyword(text);

	if (!parse_stages(&text, what, &stages, error))
		return false;

	size_t end = expectations->declarations.count;
	autofree char *reason = take_reason(&expectations->declarations.items[end - 1],
					    skip_separators(text, what), has_stage, error);

	if (!reason)
		return false;
	if ((what == DECLARED_XFAIL || what == DECLARED_BUG) && !*reason)
		return error_set(error, "an expected failure needs a reason after its name");
	for (size_t i = first; i < end; i++) {
		expectations->declarations.items[i].reason = xstrdup(reason);
		expectations->declarations.items[i].stages = stages;
	}
	return true;
}

static bool parse_cpus(struct expectations *expectations, const char *text, struct error *error)
{
	size_t length = strspn(text, "0123456789,-" BLANKS);

	while (length && !isdigit((unsigned char)text[length - 1]))
		length--;

	autofree char *list = xasprintf("%.*s", (int)length, text);

	if (length && strchr(BLANKS ":#", text[length]) && cpus_parse(&expectations->without_tracer, list))
		return true;
	return error_set(error, "expected CPUs below %d, such as 1,3,5-7, not '%s'", MAX_CPUS, text);
}

static bool parse_line(struct expectations *expectations, char *text, size_t line, struct error *error)
{
	static const struct {
		const char *keyword;
		enum declared what;
	} keywords[] = {
		{ "skip", DECLARED_SKIP },        { "xfail", DECLARED_XFAIL },
		{ "fail", DECLARED_XFAIL },       { "unchecked", DECLARED_UNCHECKED },
		{ "require", DECLARED_REQUIRED }, { "bug", DECLARED_BUG },
	};
	size_t length = strcspn(text, BLANKS ":=");
	autofree char *keyword = xasprintf("%.*s", (int)length, text);
	char *rest = text + length + strspn(text + length, BLANKS ":=");

	if (!*text || *text == '#')
		return true;
	for (size_t i = 0; i < ARRAY_SIZE(keywords); i++)
		if (strcasecmp(keyword, keywords[i].keyword) == 0)
			return parse_names(expectations, keywords[i].what, rest, line, error);
	if (strcasecmp(keyword, "no-tracer") == 0 || strcasecmp(keyword, "no_tracer") == 0)
		return parse_cpus(expectations, rest, error);
	return error_set(error, "'%.40s' is none of: skip, xfail, unchecked, no-tracer, bug, require",
			 keyword);
}

/* A line that was copied from a web page has them. */
static void replace_no_break_spaces(char *text)
{
	char *to = text;

	for (const char *from = text; *from; from++) {
		bool no_break = text_starts_with(from, "\u00a0");

		from += no_break;
		*to++ = (char)(no_break ? ' ' : *from);
	}
	*to = '\0';
}

static char *take_line(char **rest)
{
	char *end = *rest + strcspn(*rest, "\r\n");

	return strsep(rest, text_starts_with(end, "\r\n") ? "\n" : "\r\n");
}

struct expectations *expect_load(const char *path, struct error *error)
{
	size_t size;
	autofree char *text = file_read(path, EXPECT_SIZE_LIMIT, &size, error);

	if (!text)
		return NULL;
	if (strlen(text) != size) {
		error_set(error, "%s: not text; save it as UTF-8", path);
		return NULL;
	}

	struct expectations *expectations = xcalloc(1, sizeof(*expectations));
	char *rest = text + byte_order_mark_length(text);
	struct error problem;

	replace_no_break_spaces(rest);
	expectations->path = xstrdup(path);
	for (size_t line = 1; rest; line++) {
		if (!parse_line(expectations, text_trim(take_line(&rest)), line, &problem)) {
			error_set(error, "%s:%zu: %s", path, line, problem.text);
			expect_free(expectations);
			return NULL;
		}
	}
	return expectations;
}

void expect_free(struct expectations *expectations)
{
	if (!expectations)
		return;
	vec_for(declaration, &expectations->declarations) {
		free(declaration->pattern);
		free(declaration->reason);
	}
	vec_free(&expectations->declarations);
	free(expectations->path);
	free(expectations);
}
