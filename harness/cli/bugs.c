// SPDX-License-Identifier: GPL-2.0-or-later
#include <string.h>

#include "base/text.h"
#include "harness/cli/command.h"
#include "harness/test/known_bug.h"
#include "harness/test/release.h"
#include "results/results.h"

enum format {
	FORMAT_TEXT,
	FORMAT_JSON
};

static json_t *releases_to_json(const char *const *releases)
{
	json_t *list = json_array();

	for (size_t i = 0; i < MAX_RELEASES && releases[i]; i++)
		json_array_append_new(list, json_string(releases[i]));
	return list;
}

static json_t *witnesses_to_json(const struct known_bug *bug)
{
	json_t *list = json_array();

	if (bug->symptom.symptom.kind || bug->answers->kind)
		json_array_append_new(list, json_string("judge"));
	if (bug->reports->kind)
		json_array_append_new(list, json_string("kernel-log"));
	if (bug->breaches->rule)
		json_array_append_new(list, json_string("model"));
	if (bug->findings->line)
		json_array_append_new(list, json_string("exploring"));
	return list;
}

static json_t *findings_to_json(const struct known_bug *bug)
{
	json_t *list = json_array();

	for (size_t i = 0; i < MAX_SIGNATURES && bug->findings[i].line; i++)
		json_array_append_new(list, json_pack("{s:s, s:s}", "line", bug->findings[i].line, "failure",
						      bug->findings[i].failure));
	return list;
}

static json_t *breaches_to_json(const struct known_bug *bug)
{
	json_t *list = json_array();

	for (const struct breach_signature *breach = bug->breaches; breach->rule; breach++)
		for (unsigned i = 0; i <= breach->more_registers; i++)
			json_array_append_new(
				list,
				json_pack("{s:s, s:s, s:s?, s:s?, s:o?}", "rule", breach->rule, "cause",
					  breach->cause, "function", breach->function, "device",
					  breach->device, "offset",
					  breach->offset ? json_integer(breach->offset + 4 * i) : NULL));
	return list;
}

static json_t *bug_to_json(const struct known_bug *bug, const char *kernel)
{
	json_t *json =
		json_pack("{s:s, s:s, s:s, s:o, s:o, s:o, s:s?, s:s, s:o, s:o}", "name", bug->name, "program",
			  bug->program == PROGRAM_PERF ? "perf" : "linux", "summary", bug->summary,
			  "found_in", releases_to_json(bug->found_in), "absent_from",
			  releases_to_json(bug->absent_from), "fixed_in", releases_to_json(bug->fixed_in),
			  "fix", bug->fix, "spoils", spoilage_names[bug->spoils], "seen_by",
			  witnesses_to_json(bug), "breaches", breaches_to_json(bug));

	json_object_set_new(json, "findings", findings_to_json(bug));
	json_object_set_new(json, "by_chance", json_boolean(bug->by_chance));
	if (kernel)
		json_object_set_new(
			json, "fixed",
			json_boolean(bug->program == PROGRAM_LINUX && known_bug_is_fixed(bug, kernel)));
	return json;
}

static void print_list(const char *label, const json_t *list)
{
	autofree char *text = list_text(list, SIZE_MAX);

	if (*text)
		printf("  %-10s %s\n", label, text);
}

static void print_bug(const json_t *bug)
{
	printf("%s%s\n  %s\n", member_text(bug, "name"),
	       json_is_true(json_object_get(bug, "fixed")) ? " (fixed in that kernel)" : "",
	       member_text(bug, "summary"));
	printf("  %-10s %s\n", "program", member_text(bug, "program"));
	print_list("found in", json_object_get(bug, "found_in"));
	print_list("fixed in", json_object_get(bug, "fixed_in"));
	printf("  %-10s %s\n", "fix", *member_text(bug, "fix") ? member_text(bug, "fix") : "none yet");
	print_list("seen by", json_object_get(bug, "seen_by"));
	printf("  %-10s %s\n", "spoils", member_text(bug, "spoils"));
}

static int bugs_main(int argc, char **argv)
{
	static const struct option options[] = { { "format", required_argument, NULL, 'f' },
						 { "kernel", required_argument, NULL, 'k' },
						 { 0 } };
	enum format format = FORMAT_TEXT;
	const char *kernel = NULL;

	for (int option; (option = command_next_option(argc, argv, "", options)) != -1;) {
		if (option == 'f')
			format = command_choice("--format", optarg,
						(const char *const[]){ "text", "json", NULL });
		else
			kernel = optarg;
	}
	if (optind < argc)
		return complain("bugs takes no arguments; see 'csroute bugs --help'");
	if (kernel && !release_parse(kernel, &(struct release){ 0 }))
		return complain("--kernel '%s' is no release such as 6.12.53; 'uname -r' prints one", kernel);

	json_t *bugs = json_array();
	json_auto_t *table = json_pack("{s:i, s:o}", "format", 1, "bugs", bugs);

	for (const struct known_bug *bug = known_bugs; bug->name; bug++)
		json_array_append_new(bugs, bug_to_json(bug, kernel));
	if (format == FORMAT_JSON) {
		json_put(stdout, table, JSON_INDENT(2));
		putchar('\n');
		return STATUS_OK;
	}
	for (size_t i = 0; i < json_array_size(bugs); i++) {
		fputs(i ? "\n" : "", stdout);
		print_bug(json_array_get(bugs, i));
	}
	return STATUS_OK;
}

static const struct command command = {
	.name = "bugs",
	.position = 3,
	.purpose = "List the known bugs of the kernel and of perf",
	.usage = "[--format FORMAT] [--kernel RELEASE]",
	.options = "  --format FORMAT   text (the default) or json\n"
		   "  --kernel RELEASE  also say which of them that release has fixed\n",
	.main = bugs_main,
};
REGISTER_COMMAND(command);
