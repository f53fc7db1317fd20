// SPDX-License-Identifier: GPL-2.0-or-later
#include <string.h>
#include <sys/param.h>

#include "harness/cli/command.h"
#include "harness/test/case.h"

static int list_main(int argc, char **argv)
{
	command_next_option(argc, argv, "", (const struct option[]){ { 0 } });
	if (optind < argc)
		return complain(
			"list takes no arguments; 'csroute run --dry-run' lists this machine's tests");

	case_list cases = cases_all();
	int width = 0, subject_width = 0;

	vec_for(test_case, &cases) {
		width = MAX(width, (int)strlen((*test_case)->name));
		subject_width = MAX(subject_width, (int)strlen((*test_case)->over->name));
	}
	printf("%-*s  %-9s%-*s  %s\n", width, "CASE", "RUNS", subject_width, "PER", "SHOWS THAT");
	vec_for(test_case, &cases) {
		autofree char *kinds = disturbances_text((*test_case)->disturbs);

		printf("%-*s  %-9s%-*s  %s%s%s%s\n", width, (*test_case)->name,
		       (*test_case)->by_default     ? "default"
		       : (*test_case)->needs_option ? "option"
		       : (*test_case)->only_by_name ? "by-name"
						    : "--all",
		       subject_width, (*test_case)->over->name, (*test_case)->purpose,
		       *kinds ? " (disturbs: " : "", kinds, *kinds ? ")" : "");
	}
	vec_free(&cases);
	return STATUS_OK;
}

static const struct command command = {
	.name = "list",
	.position = 3,
	.purpose = "List the cases",
	.usage = "",
	.main = list_main,
};
REGISTER_COMMAND(command);
