// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/record/aux_pause.h"

#include <errno.h>
#include <linux/hw_breakpoint.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "harness/machine/pmu.h"

static int open_event(const struct perf_event_attr *attr, enum aux_action action, pid_t pid, int cpu,
		      int leader)
{
	union whole_attr whole = attr_with_extras(attr, &(struct attr_extras){ .aux_action = action });

	return (int)syscall(SYS_perf_event_open, &whole, pid, cpu, leader, PERF_FLAG_FD_CLOEXEC);
}

/* An event without a buffer touches no device. */
bool aux_pause_is_offered(void)
{
	struct perf_event_attr attr = { .disabled = 1, .exclude_kernel = 1, .exclude_hv = 1 };
	struct error ignored;

	if (!pmu_configure(ETM_PMU, "", &attr, &ignored))
		return true;

	int fd = open_event(&attr, AUX_START_PAUSED, 0, -1, -1);

	if (fd < 0)
		return errno != EINVAL && errno != EOPNOTSUPP;
	close(fd);
	return true;
}

int aux_pause_add_breakpoint(const struct recorder *recorder, const struct recorder_setup *setup,
			     uint64_t address, enum aux_action action)
{
	const struct perf_event_attr attr = { .type = PERF_TYPE_BREAKPOINT,
					      .bp_type = HW_BREAKPOINT_X,
					      .bp_addr = address,
					      .bp_len = HW_BREAKPOINT_LEN_4,
					      .sample_period = 1,
					      .exclude_kernel = 1,
					      .exclude_hv = 1 };

	return open_event(&attr, action, setup->pid, setup->cpu, recorder->fd);
}
