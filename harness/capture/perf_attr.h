// SPDX-License-Identifier: GPL-2.0-or-later
/* The members of struct perf_event_attr that are newer than the kernel headers that we build with. */
#pragma once

#include <linux/perf_event.h>
#include <stdint.h>

/* The size of Linux 5.13, which every perf since then reads. */
#define ATTR_USUAL_SIZE 128

enum aux_action {
	AUX_START_PAUSED = 1 << 0,
	AUX_PAUSE = 1 << 1,
	AUX_RESUME = 1 << 2,
};

struct attr_extras {
	uint64_t config3, config4;
	uint32_t aux_action;
};

/* As the kernel and perf.data take it. Only the first `attr.size` bytes count. */
union whole_attr {
	struct perf_event_attr attr;
	struct {
		uint8_t earlier[116];
		uint32_t aux_action;
		uint64_t sig_data, config3, config4;
	} later;
};

/* It is no longer than it has to be, since an older perf refuses a file whose attribute it does not know. */
static inline union whole_attr attr_with_extras(const struct perf_event_attr *attr,
						const struct attr_extras *extras)
{
	union whole_attr whole = { .attr = *attr };

	whole.later.aux_action = extras->aux_action;
	whole.later.config3 = extras->config3;
	whole.later.config4 = extras->config4;
	whole.attr.size = ATTR_USUAL_SIZE + sizeof(uint64_t) * (extras->config4 ? 2 : extras->config3 != 0);
	return whole;
}
