// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/run/expect.h"
#include "harness/cli/command.h"

static int expect_main(int argc, char **argv)
{
	struct error error;

	command_next_option(argc, argv, "", (const struct option[]){ { 0 } });
	if (argc - optind != 1)
		return complain("expect needs one run: its folder, or a log of the console; see 'csroute "
				"expect --help'");

	json_auto_t *run = run_load(argv[optind], &error);

	if (!run)
		return complain("%s", error.text);
	if (expect_draft(stdout, run))
		complain("the run would still fail; the draft ends with what no line can declare");
	return STATUS_OK;
}

static const struct command command = {
	.name = "expect",
	.position = 9,
	.purpose = "Print a draft of the --expect file for what a run left untested or failing",
	.usage = "RUN",
	.main = expect_main,
};
REGISTER_COMMAND(command);
