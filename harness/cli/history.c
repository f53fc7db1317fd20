// SPDX-License-Identifier: GPL-2.0-or-later
#include "results/history.h"
#include "base/text.h"
#include "harness/cli/command.h"

static bool add_run(void *history, const char *name, json_t *run, size_t count, struct error *error)
{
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
	.purpose = "Show each test across many runs: when it began to fail, and what is flaky or drifts",
	.usage = "RUN... [--format FORMAT]",
	.options = "  --format FORMAT  text (the default), json or html\n",
	.main = history_main,
};
REGISTER_COMMAND(command);
