// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/machine/limits.h"

#include "base/text.h"
#include "harness/machine/devices.h"

static struct limits in_force;
static unsigned declared = DISTURBS_ANYTHING;

void limits_set(const struct limits *limits)
{
	in_force = *limits;
}

json_t *limits_to_json(void)
{
	json_t *devices = json_array(), *patterns = json_array();

	if (in_force.topology)
		vec_for(device, &in_force.topology->devices)
			if ((*device)->excluded)
				json_array_append_new(devices, json_text((*device)->id));
	vec_for(pattern, &in_force.excepted)
		json_array_append_new(patterns, json_text(*pattern));
	return json_pack("{s:o, s:o}", "exclude", devices, "except", patterns);
}

char *limits_as_options(bool with_cpus)
{
	autofree char *cpus = with_cpus && in_force.cpus ? cpus_format(in_force.cpus) : NULL;
	json_auto_t *limits = limits_to_json();
	const char *option;
	json_t *values;
	char *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	if (cpus)
		fprintf(out, " --cpu %s", cpus);
	json_object_foreach(limits, option, values) {
		for (size_t i = 0; i < json_array_size(values); i++) {
			autofree char *word = text_shell_word(element_text(values, i));

			fprintf(out, " --%s %s", option, word);
		}
	}
	fclose(out);
	return text;
}

void limits_declare(unsigned disturbances)
{
	declared = disturbances;
}

static bool serves(const struct device *helper, const struct device *device, bool is_live)
{
	for (size_t i = 0; i < device->outputs.count; i++)
		if (device->outputs.items[i].to == helper)
			return true;
	return is_live && devices_are_associated(helper, device);
}

void limits_exclude(const struct topology *topology, struct device *device)
{
	device->excluded = true;
	if (device->class == CLASS_HELPER)
		vec_for(other, &topology->devices)
			(*other)->excluded |= serves(device, *other, !topology->firmware_only);
}

bool limits_allow(enum disturbance kind, const char *target)
{
	return declared & kind && !disturbance_is_ruled_out(&in_force.excepted, kind, target);
}

bool limits_require(enum disturbance kind, const char *target, struct evidence *evidence)
{
	if (!(declared & kind))
		return evidence_error(evidence, "the case does not declare the disturbance %s",
				      disturbance_name(kind));
	return limits_allow(kind, target) ||
	       evidence_leave_out(evidence, "--except rules out what it would disturb");
}

bool limits_allow_cpu(int cpu)
{
	return cpu < 0 || !in_force.cpus || cpus_has(in_force.cpus, cpu);
}

bool limits_allow_route(const struct route *route)
{
	vec_for(link, &route->links)
		if ((*link)->to->excluded)
			return false;
	return !route->source->excluded && !route->sink->excluded;
}

bool limits_allow_session(const struct topology *topology, int cpu, const struct device *sink)
{
	vec_for(route, &topology->routes)
		if ((cpu < 0 || route->cpu == cpu) && !limits_allow_route(route) &&
		    (sink ? route->sink == sink : route == topology_default_route(topology, route->cpu)))
			return false;
	return true;
}
