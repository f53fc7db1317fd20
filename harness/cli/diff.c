// SPDX-License-Identifier: GPL-2.0-or-later
#include "results/diff.h"
#include "base/text.h"
#include "harness/cli/command.h"

enum format {
	FORMAT_TEXT,
	FORMAT_JSON
};

static int diff_main(int argc, char **argv)
{
	static const char *const formats[] = { [FORMAT_TEXT] = "text", [FORMAT_JSON] = "json", NULL };
	static const struct option options[] = { { "format", required_argument, NULL, 'f' }, { 0 } };
	enum format format = FORMAT_TEXT;
	struct error error;

	while (command_next_option(argc, argv, "", options) != -1)
		format = command_choice("--format", optarg, formats);
	if (argc - optind != 2)
		return complain("diff needs two runs, the old and the new; see 'csroute diff --help'");

	json_auto_t *old = run_or_check_load(argv[optind], &error);
	json_auto_t *new = old ? run_or_check_load(argv[optind + 1], &error) : NULL;

	if (!new)
		return complain("%s", error.text);

	json_auto_t *diff = diff_runs(old, new);

	if (format == FORMAT_JSON) {
		json_put(stdout, diff, JSON_INDENT(2));
		putchar('\n');
	} else {
		diff_write_text(stdout, diff);
	}
	return diff_has_regression(diff) ? STATUS_FAILED : STATUS_OK;
}

static const struct command command = {
	.name = "diff",
	.position = 9,
	.purpose = "Compare two runs: regressions, fixes and lost hardware",
	.usage = "OLD-RUN NEW-RUN [--format FORMAT]",
	.options = "  --format FORMAT  text (the default) or json\n",
	.main = diff_main,
};
REGISTER_COMMAND(command);
