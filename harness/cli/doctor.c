// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/text.h"
#include "harness/cli/command.h"
#include "harness/cli/inspect.h"
#include "paths/show.h"

enum format {
	FORMAT_TEXT,
	FORMAT_JSON,
};

static void write_text(const struct topology *topology, bool all)
{
	topology_write_summary(stdout, topology);
	putchar('\n');
	findings_write_text(stdout, topology, true, all);
	for (int severity = SEVERITY_ERROR; severity >= SEVERITY_NOTE; severity--) {
		size_t count = topology_count_findings(topology, severity);

		printf("%zu %s%s%s", count, severity_names[severity], count == 1 ? "" : "s",
		       severity ? ", " : "\n");
	}
}

static int doctor_main(int argc, char **argv)
{
	static const char *const formats[] = { [FORMAT_TEXT] = "text", [FORMAT_JSON] = "json", NULL };
	struct inspection inspection = inspect(argc, argv, formats);
	struct topology *topology = inspection.topology;

	if (inspection.sysfs)
		topology_examine_state(topology, inspection.sysfs);
	else if (!topology->firmware_only)
		topology_examine_live(topology);
	if (!topology->firmware_only)
		topology_compare_with_acpi(topology, inspection.sysfs ?: "/sys");
	if (inspection.format == FORMAT_JSON) {
		json_auto_t *json = topology_to_json(topology);

		json_put(stdout, json, JSON_INDENT(2));
		putchar('\n');
	} else {
		write_text(topology, inspection.all);
	}

	size_t errors = topology_count_findings(topology, SEVERITY_ERROR);

	topology_free(topology);
	return errors ? STATUS_FAILED : STATUS_OK;
}

static const struct command command = {
	.name = "doctor",
	.position = 2,
	.purpose = "Say what stands in the way of tracing, and what to try",
	.usage = INSPECT_USAGE,
	.options = INSPECT_OPTIONS "  --format FORMAT  text (the default) or json\n",
	.main = doctor_main,
};
REGISTER_COMMAND(command);
