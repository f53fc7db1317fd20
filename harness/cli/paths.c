// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/text.h"
#include "harness/cli/command.h"
#include "harness/cli/inspect.h"
#include "paths/show.h"

enum format {
	FORMAT_TEXT,
	FORMAT_JSON,
	FORMAT_DOT,
};

static int paths_main(int argc, char **argv)
{
	static const char *const formats[] = {
		[FORMAT_TEXT] = "text", [FORMAT_JSON] = "json", [FORMAT_DOT] = "dot", NULL
	};
	struct inspection inspection = inspect(argc, argv, formats);

	if (inspection.format == FORMAT_JSON) {
		json_auto_t *json = topology_to_json(inspection.topology);

		json_put(stdout, json, JSON_INDENT(2));
		putchar('\n');
	} else if (inspection.format == FORMAT_DOT) {
		topology_write_dot(stdout, inspection.topology);
	} else {
		topology_write_text(stdout, inspection.topology, inspection.all);
	}
	topology_free(inspection.topology);
	return STATUS_OK;
}

static const struct command command = {
	.name = "paths",
	.position = 1,
	.purpose = "List the trace devices and every route from a CPU to a sink",
	.usage = INSPECT_USAGE,
	.options = INSPECT_OPTIONS "  --format FORMAT  text (the default), json or dot\n",
	.main = paths_main,
};
REGISTER_COMMAND(command);
