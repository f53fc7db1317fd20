// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <time.h>
#include <unistd.h>

#include "base/named_output.h"
#include "base/text.h"
#include "harness/cli/command.h"
#include "harness/diagnose/wiring_probe.h"
#include "harness/machine/cpus.h"
#include "harness/machine/devices.h"
#include "harness/machine/kernel_version.h"
#include "harness/machine/machine.h"
#include "harness/machine/undo.h"
#include "harness/run/isolate.h"

static const char *const kind_names[] = {
	[CORRECT_CPU] = "cpu", [CORRECT_PORT] = "port", [CORRECT_OUTPUT] = "output"
};

static json_t *correction_to_json(const struct correction *correction)
{
	const struct device *device = correction->device;
	const char *kind = kind_names[correction->kind];
	autofree char *who = xasprintf("%s (%s)", device->name, device->firmware_node ?: device->id);
	autofree char *message =
		correction->kind == CORRECT_CPU
			? xasprintf("%s traces CPU %d, not CPU %d", who, correction->found,
				    correction->described)
			: xasprintf("%s is on %s %d of %s, not %s %d", who, kind, correction->found,
				    (correction->kind == CORRECT_PORT ? correction->link->to
								      : correction->link->from)
					    ->name,
				    kind, correction->described);

	return json_pack("{ss so so si si so}", "kind", kind, "device", json_text(device->name),
			 "firmware_node", json_text(device->firmware_node), "described",
			 correction->described, "found", correction->found, "message", json_text(message));
}

static json_t *wiring_to_json(const struct wiring *wiring)
{
	json_t *corrections = json_array(), *unresolved = json_array();

	vec_for(correction, &wiring->corrections)
		json_array_append_new(corrections, correction_to_json(correction));
	vec_for(doubt, &wiring->unresolved)
		json_array_append_new(unresolved,
				      json_pack("{so so}", "device", json_text(doubt->tracer->name),
						"message", json_text(doubt->message)));
	return json_pack("{si so so}", "format", 1, "corrections", corrections, "unresolved", unresolved);
}

static void put_messages(const json_t *list, const char *heading)
{
	json_t *entry;
	size_t i;

	json_array_foreach(list, i, entry) {
		printf("%s: ", heading);
		text_put_line(stdout, json_string_value(json_object_get(entry, "message")));
		putchar('\n');
	}
}

static void print(const struct wiring *wiring, bool as_json)
{
	json_auto_t *json = wiring_to_json(wiring);

	if (as_json) {
		json_put(stdout, json, JSON_INDENT(2));
		putchar('\n');
		return;
	}
	put_messages(json_object_get(json, "corrections"), "correction");
	put_messages(json_object_get(json, "unresolved"), "unresolved");
	printf("Routes: %zu, followed in %zu recordings. Corrections: %zu. Unresolved: %zu.\n",
	       wiring->routes, wiring->probes, wiring->corrections.count, wiring->unresolved.count);
	if (wiring->silent_routes)
		printf("Not followed: %zu routes from sources that csroute cannot make send.\n",
		       wiring->silent_routes);
}

static bool is_idle(const struct topology *topology, struct error *error)
{
	const struct device *enabled = devices_find_enabled(topology);

	return !enabled ||
	       error_set(error, "%s is enabled through sysfs, which holds ports open", enabled->label);
}

static struct topology *take_machine(const char *tree_file, struct error *error)
{
	if (geteuid() != 0) {
		error_set(error, "discover needs root, to trace whole CPUs and to hold routes open");
		return NULL;
	}
	if (tree_file && path_exists("/sys/firmware/acpi")) {
		error_set(error,
			  "--write-dtb: this machine booted with ACPI, so it has no device tree to correct");
		return NULL;
	}
	machine_lock();
	if (!kernel_is_supported(error) || (undo_is_pending() && !undo_all(error)))
		return NULL;
	/* A tracer on another CPU than the kernel thinks would lose its power, and may hang the bus, when
	 * that CPU sleeps. */
	if (cpus_keep_awake() < 0 && errno != ENOENT)
		complain("cannot keep the CPUs out of their idle states: %m");
	return topology_from_sysfs("/sys", error);
}

/* The probes so far have reset their tracers, so a signal must not end us before those are set again. */
static void die_if_interrupted(void)
{
	struct error error;

	if (!isolate_interruption())
		return;
	if (!undo_end_tracing(&error))
		complain("%s", error.text);
	fflush(stdout);
	isolate_die();
}

static int discover(const struct topology *topology, bool as_json, const char *tree_file)
{
	struct live_prober live = { topology, (uint64_t)time(NULL) << 32 | getpid(), die_if_interrupted };
	struct prober prober = prober_for_this_machine(&live);
	struct wiring wiring = wiring_discover(topology, &prober);
	int status = wiring.corrections.count || wiring.unresolved.count ? STATUS_FAILED : STATUS_OK;
	struct error error;

	print(&wiring, as_json);
	if (!wiring.routes) {
		complain("there is no route to follow; 'csroute doctor' says why");
		status = STATUS_SKIPPED;
	}
	if (tree_file && !tree_write_corrected(topology, &wiring.corrections, "/sys", tree_file, &error))
		status = complain("%s", error.text);
	wiring_free(&wiring);
	return status;
}

static int discover_and_restore(const struct topology *topology, bool as_json, const char *tree_file)
{
	route_list routes = { 0 };
	struct error error;

	vec_for(route, &topology->routes)
		vec_push(&routes, route);
	isolate_prepare();

	int status = undo_begin_tracing(&routes, &error) ? discover(topology, as_json, tree_file)
							 : complain("%s", error.text);

	vec_free(&routes);
	if (!undo_end_tracing(&error))
		status = complain("%s", error.text);
	die_if_interrupted();
	return status;
}

static int discover_main(int argc, char **argv)
{
	static const char *const formats[] = { "text", "json", NULL };
	static const struct option options[] = {
		{ "format", required_argument, NULL, 'f' },
		{ "write-dtb", required_argument, NULL, 'w' },
		{ 0 },
	};
	const char *tree_file = NULL;
	bool as_json = false;
	struct error error;

	for (int option; (option = command_next_option(argc, argv, "", options)) != -1;) {
		if (option == 'f')
			as_json = command_choice("--format", optarg, formats);
		else
			tree_file = optarg;
	}
	if (optind < argc)
		return complain("unexpected argument '%s'", argv[optind]);
	if (tree_file && !*tree_file)
		return complain("--write-dtb needs a file's name");
	if (tree_file && !named_output_check(tree_file, NULL, &error))
		return complain("--write-dtb %s", error.text);

	struct topology *topology = take_machine(tree_file, &error);
	int status = topology && is_idle(topology, &error)
			     ? discover_and_restore(topology, as_json, tree_file)
			     : complain("%s", error.text);

	topology_free(topology);
	return status;
}

static const struct command command = {
	.name = "discover",
	.position = 3,
	.purpose = "Find out how the board is really wired, and correct its description",
	.usage = "[--format FORMAT] [--write-dtb FILE]",
	.options = "  --format FORMAT   text (the default) or json\n"
		   "  --write-dtb FILE  write the device tree that the kernel booted with, as corrected\n",
	.main = discover_main,
};
REGISTER_COMMAND(command);
