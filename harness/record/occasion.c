// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/record/occasion.h"

#include <string.h>

#include "harness/machine/devices.h"
#include "harness/machine/modules.h"

const char *occasion_words(const struct occasion *occasion)
{
	switch (occasion->moment) {
	case MOMENT_AFTER_SESSIONS:
		return "after the sessions";
	case MOMENT_AFTER_READING:
		return "after its files were read";
	case MOMENT_AFTER_RELOAD:
		return "after the reload";
	default:
		return "afterwards";
	}
}

void occasion_add_device(const struct occasion *occasion, const struct device *device, const char *clock,
			 struct observation_key *key)
{
	const char *module = module_of(device);
	struct observed_device observed = { .id = xstrdup(device->id),
					    .module = module ? xstrdup(module) : NULL,
					    .kind = device->kind,
					    .is_sink = device->class == CLASS_SINK,
					    .place = route_place_of(occasion->test->route, device),
					    .clock = clock ? xstrdup(clock) : NULL };

	if (occasion->unloaded && module)
		vec_for(unloaded, occasion->unloaded)
			observed.reloaded |= strcmp(*unloaded, module) == 0;
	vec_push(&key->devices, observed);
}
