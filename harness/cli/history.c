// SPDX-License-Identifier: GPL-2.0-or-later
#include "results/history.h"
#include "base/text.h"
#include "harness/cli/command.h"

static bool add_run(void *history, const char *name, json_t *run, size_t count, struct error *error)
{
	/* The last shard of a night could be green while another failed. */
	if (member_number(run_shard(run), "count", 1) > 1)
		return error_set(error,
				 "%s: is one shard of a run; give history what 'csroute merge' makes of them",
				 name);
	history_add(history, name, run);
	return true;
}

static void write_json(FILE *out, const json_t *report)
{
	json_put(out, report, JSON_INDENT(1) | JSON_REAL_PRECISION(4));
	fputc('\n', out);
}

static int history_main(int argc, char **argv)
{
	static const char *const formats[] = { "text", "json", "html", NULL };
	static void (*const writers[])(FILE *, const json_t *) = { history_write_text, write_json,
								   history_write_html };
	static const struct option options[] = { { "format", required_argument, NULL, 'f' }, { 0 } };
	struct error error;
	int format = 0;
	bool read = true;

	while (command_next_option(argc, argv, "", options) != -1)
		format = command_choice("--format", optarg, formats);
	if (optind == argc)
		return complain("history needs runs: their folders, or logs of the console; see 'csroute "
				"history --help'");

	struct history *history = history_create();

	for (int i = optind; read && i < argc; i++)
		read = runs_load(argv[i], add_run, history, &error);

	json_auto_t *report = read ? history_report(history) : NULL;

	history_free(history);
	if (!read)
		return complain("%s", error.text);
	writers[format](stdout, report);
	return STATUS_OK;
}

static const struct command command = {
	.name = "history",
	.position = 11,
	.purpose = "Follow each test across runs, boards and kernels: what fails, since when, and why",
	.usage = "RUN... [--format FORMAT]",
	.options = "  --format FORMAT  text (the default), json or html\n",
	.main = history_main,
};
REGISTER_COMMAND(command);
