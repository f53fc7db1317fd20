// SPDX-License-Identifier: GPL-2.0-or-later
#include "results/report.h"

#include <string.h>

#include "harness/cli/command.h"

#define ORIGIN_CHARACTERS "abcdefghijklmnopqrstuvwxyz0123456789_"

/* KernelCI's name of a CI system, up to the character `end`. */
static bool starts_with_origin(const char *text, char end)
{
	size_t length = strspn(text, ORIGIN_CHARACTERS);

	return length && text[length] == end;
}

static int report_main(int argc, char **argv)
{
	static const char *const formats[] = { "tap", "junit", "html", "lava", "kcidb", NULL };
	static void (*const writers[])(FILE *, const json_t *) = { tap_write, junit_write, html_write,
								   lava_write };
	static const struct option options[] = { { "format", required_argument, NULL, 'f' },
						 { "origin", required_argument, NULL, 'O' },
						 { "build-id", required_argument, NULL, 'b' },
						 { 0 } };
	const char *origin = NULL, *build_id = NULL;
	struct error error;
	size_t format = 0;

	for (int option; (option = command_next_option(argc, argv, "", options)) != -1;) {
		if (option == 'f')
			format = command_choice("--format", optarg, formats);
		else
			*(option == 'O' ? &origin : &build_id) = optarg;
	}

	bool is_kcidb = format == ARRAY_SIZE(writers);

	if (argc - optind != 1)
		return complain("report needs one results.json, its folder or a console's log; see 'csroute "
				"report --help'");
	if ((origin || build_id) && !is_kcidb)
		return complain("--origin and --build-id go with --format kcidb");
	if (origin && !starts_with_origin(origin, '\0'))
		return complain("--origin '%s' is not a name of small letters, digits and _", origin);
	if (build_id && (!starts_with_origin(build_id, ':') || strchr(build_id, '\n')))
		return complain("--build-id '%s' is not of the form ORIGIN:ID", build_id);

	json_auto_t *run = run_or_check_load(argv[optind], &error);

	if (!run)
		return complain("%s", error.text);
	if (is_kcidb)
		kcidb_write(stdout, run, origin ?: "csroute", build_id);
	else
		writers[format](stdout, run);
	return run_status(run);
}

static const struct command command = {
	.name = "report",
	.position = 8,
	.purpose = "Print a saved run for a CI system or a browser, and exit as the run did",
	.usage = "RUN [--format FORMAT] [OPTION]...",
	.options = "  --format FORMAT  tap (the default), junit, html, lava or kcidb\n"
		   "  --origin NAME    for kcidb: the name under which KernelCI knows your lab\n"
		   "  --build-id ID    for kcidb: the build that was tested, if KernelCI has it already\n",
	.main = report_main,
};
REGISTER_COMMAND(command);
