// SPDX-License-Identifier: GPL-2.0-or-later
/* Trace devices that firmware describes and the kernel has not registered. */
#include <string.h>

#include "base/file.h"
#include "base/text.h"
#include "paths/build.h"
#include "paths/compare.h"
#include "paths/findings.h"
#include "paths/hardware.h"
#include "paths/lost_routes.h"

static const char *const buses[] = { "amba", "platform" };

/* Maps bus ids to the kernel's reason for waiting, which may be empty. */
static json_t *read_deferred(const char *root)
{
	autofree char *text = attribute_text("%s/kernel/debug/devices_deferred", root);
	json_t *deferred = json_object();

	/* Without debugfs, a device still shows that it waits for a supplier. */
	for (size_t i = 0; !text && i < ARRAY_SIZE(buses); i++) {
		name_list names = folder_list("%s/bus/%s/devices", root, buses[i]);

		vec_for(name, &names) {
			autofree char *id = id_from_parent(*name);
			uint64_t waits;

			if (attribute_number(&waits, "%s/bus/%s/devices/%s/waiting_for_supplier", root,
					     buses[i], *name) &&
			    waits)
				json_object_set_new(deferred, id, json_string("a supplier has no driver"));
		}
		name_list_free(&names);
	}
	for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
		autofree char *id = id_from_parent(text_trim(strsep(&line, "\t")));

		json_object_set_new(deferred, id, json_text(line ? text_trim(line) : ""));
	}
	return deferred;
}

void topology_report_absent(struct topology *topology, const char *root, const struct absentee *absentees,
			    size_t count)
{
	json_auto_t *deferred = count ? read_deferred(root) : NULL;

	for (size_t i = 0; i < count; i++) {
		const struct absentee *absent = &absentees[i];
		const char *reason = json_string_value(json_object_get(deferred, absent->bus_id));
		autofree char *what = absent->cpu < 0 ? xstrdup(absent->description)
						      : xasprintf("%s, the tracer of CPU %d,",
								  absent->description, absent->cpu);
		struct finding *finding;

		if (absent->kind == KIND_REMOTE)
			finding = topology_report(topology, SEVERITY_NOTE, FINDING_REMOTE_TRACER, NULL,
						  "%s is another processor's tracer", what);
		else if (reason)
			finding = topology_report(topology, absent->severity, FINDING_DEFERRED_PROBE, NULL,
						  "%s waits to be probed%s%s", what, *reason ? ": " : "",
						  reason);
		else
			finding = topology_report(topology, absent->severity, FINDING_NO_DRIVER, NULL,
						  "%s has no driver bound%s%s", what,
						  absent->driver ? "; it needs " : "", absent->driver ?: "");
		finding->device = xstrdup(absent->bus_id);
		finding->cpu = absent->cpu;
		finding->absent_kind = absent->kind;
		/* A CPU without a tracer is plain to see, and may be declared. */
		if (absent->cpu < 0)
			finding->absence = absent->on_route ? ABSENT_FROM_ROUTES
					   : absent->carries_trace || kind_is_qualcomms(absent->kind)
						   ? ABSENT_FROM_CPULESS_ROUTES
						   : ABSENT_BESIDE_ROUTES;
	}
}

struct bus_device {
	bool bound, spe;
	const char *node;
	const struct hardware *hardware;
};

/* The result points into `uevent`, which may be NULL. */
static struct bus_device identify(const char *name, char *uevent)
{
	struct bus_device device = { .hardware = hardware_by_acpi_name(name),
				     .spe = text_starts_with(name, "arm,spe") };

	for (char *line; (line = strsep(&uevent, "\n"));) {
		const char *key = strsep(&line, "=");

		if (!line)
			continue;
		text_trim(line);
		device.bound |= strcmp(key, "DRIVER") == 0;
		if (strcmp(key, "OF_FULLNAME") == 0)
			device.node = line;
		if (text_starts_with(key, "OF_COMPATIBLE_")) {
			device.hardware = device.hardware ?: hardware_by_compatible(line);
			device.spe |= text_starts_with(line, SPE_COMPATIBLE);
		}
	}
	return device;
}

/* Qualcomm's aggregators mostly carry other sources than CPUs. */
static bool may_carry_cpu_trace(const struct hardware *hardware)
{
	return (hardware->class == CLASS_LINK && !kind_is_qualcomms(hardware->kind)) ||
	       (hardware->class == CLASS_SINK && hardware->kind != KIND_TPIU && hardware->kind != KIND_DUMMY);
}

/* Takes over `id` and `description`. */
static struct absentee assess(struct topology *topology, const struct hardware *hardware, char *id,
			      char *description)
{
	bool loses_routes = may_carry_cpu_trace(hardware) && lost_routes_guess(topology, id);
	bool loses_tracer = (hardware->kind == KIND_ETM || hardware->kind == KIND_ETE) &&
			    !topology_traces_every_online_cpu(topology);

	return (struct absentee){
		.bus_id = id,
		.description = description,
		.driver = hardware->driver,
		.severity = loses_routes || loses_tracer ? SEVERITY_ERROR
			    : hardware->kind == KIND_CTI ? SEVERITY_NOTE
							 : SEVERITY_WARNING,
		.cpu = -1,
		.on_route = loses_routes || hardware->kind == KIND_CATU,
		.kind = hardware->kind,
	};
}

static size_t parent_length(const char *acpi_path)
{
	return (strrchr(acpi_path, '.') ?: acpi_path) - acpi_path;
}

/* Its keys are the ACPI paths of the processors that have a tracer. */
static void note_traced(json_t *traced, const char *tracer_path)
{
	json_object_setn_new_nocheck(traced, tracer_path, parent_length(tracer_path), json_true());
}

/*
 * Sysfs shows no _DSD, but it shows where a device lies, and a processor has one tracer. Of two that are both
 * unbound only the names can tell. NULL if sysfs does not show the device's ACPI path.
 */
static char *path_of_acpi_cti(const char *folder, json_t *traced)
{
	char *path = attribute_text("%s/firmware_node/path", folder);
	autofree char *parent = attribute_text("%s/firmware_node/../hid", folder);

	if (!path || (parent && strcmp(parent, ACPI_PROCESSOR) != 0) ||
	    json_object_getn(traced, path, parent_length(path)) || strstr(path + parent_length(path), "CTI"))
		return path;
	note_traced(traced, path);
	free(path);
	return NULL;
}

void topology_report_acpi_cti(struct topology *topology, const char *path)
{
	topology_report(topology, SEVERITY_NOTE, FINDING_ACPI_CTI, NULL,
			"%s is taken for a CTI, to which the kernel will bind no driver", path);
}

void topology_report_unbound(struct topology *topology, const char *root)
{
	json_auto_t *registered = json_object(), *traced = json_object();
	VEC(struct absentee) absentees = { 0 };

	vec_for(device, &topology->devices) {
		if ((*device)->bus_id)
			json_object_set_new(registered, (*device)->bus_id, json_true());
		if (device_is_tracer(*device) && (*device)->firmware_node)
			note_traced(traced, (*device)->firmware_node);
	}
	for (size_t i = 0; i < ARRAY_SIZE(buses); i++) {
		name_list names = folder_list("%s/bus/%s/devices", root, buses[i]);

		topology->described.is_known |= names.count > 0;
		vec_for(name, &names) {
			autofree char *id = id_from_parent(*name);

			if (json_object_get(registered, id))
				continue;

			autofree char *folder = xasprintf("%s/bus/%s/devices/%s", root, buses[i], *name);
			autofree char *uevent = attribute_text("%s/uevent", folder);
			struct bus_device device = identify(*name, uevent);
			bool is_bound = device.bound || path_exists("%s/driver", folder);
			autofree char *cti = device.hardware && device.hardware->kind == KIND_ETM && !is_bound
						     ? path_of_acpi_cti(folder, traced)
						     : NULL;

			if (cti) {
				topology_report_acpi_cti(topology, cti);
				continue;
			}
			if (device.hardware)
				topology_note_described(topology, device.hardware->class,
							device.hardware->kind);
			if (device.spe && !topology->spe.count)
				topology_report(
					topology, SEVERITY_WARNING, FINDING_NO_SPE, NULL,
					"firmware describes SPE (%s), and the kernel has no arm_spe PMU",
					*name);
			/* Under ACPI the kernel makes this device from the MADT. */
			topology->describes_trbe |= text_starts_with(*name, "arm,trbe") ||
						    (device.hardware && device.hardware->kind == KIND_TRBE);
			if (!device.hardware || device.hardware->kind == KIND_TRBE || is_bound)
				continue;
			vec_push(&absentees, assess(topology, device.hardware, xstrdup(id),
						    xstrdup(device.node ?: *name)));
		}
		name_list_free(&names);
	}
	topology_report_absent(topology, root, absentees.items, absentees.count);
	vec_for(absent, &absentees) {
		free((char *)absent->bus_id);
		free((char *)absent->description);
	}
	vec_free(&absentees);
}
