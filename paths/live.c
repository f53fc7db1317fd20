// SPDX-License-Identifier: GPL-2.0-or-later
/* What stands in the way of recording although the graph is sound. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/capability.h>
#include <linux/perf_event.h>
#include <string.h>
#include <sys/file.h>
#include <sys/klog.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/file.h"
#include "base/masking.h"
#include "base/text.h"
#include "paths/build.h"
#include "paths/findings.h"

#define KIB UINT64_C(1024)
#define LEAST_LOCKABLE (128 * KIB)
#define AMPLE_LOCKABLE (4096 * KIB)
#define PTT_LOCKABLE (17 * KIB * KIB) /* the driver's 16 MiB, and the data ring */

/* TRCAUTHSTATUS.NSNID: non-secure non-invasive debug is implemented and disabled. */
#define NSNID_MASK 0xc
#define NSNID_DISABLED 0x8

#define SYSLOG_READ_ALL 3
#define SYSLOG_SIZE 10

static bool misses_trbe_or_spe(const struct topology *topology)
{
	return topology_has_finding(topology, FINDING_NO_TRBE) ||
	       topology_has_finding(topology, FINDING_NO_SPE);
}

static void report_kpti(struct topology *topology)
{
	topology_report(topology, SEVERITY_WARNING, FINDING_KPTI, NULL,
			"kernel page table isolation is on, so the TRBE and SPE drivers refuse to probe");
}

static void examine_device(struct topology *topology, const char *root, const struct device *device)
{
	const char *toggle = device->class == CLASS_SOURCE ? "enable_source" : "enable_sink";
	uint64_t value;

	if (device_is_tracer(device) && !device->excluded && cpus_has(&topology->online, device->cpu) &&
	    attribute_number(&value, "%s/bus/coresight/devices/%s/mgmt/trcauthstatus", root, device->name) &&
	    (value & NSNID_MASK) == NSNID_DISABLED)
		topology_report(topology, SEVERITY_ERROR, FINDING_DEBUG_FORBIDDEN, device,
				"%s may not trace: TRCAUTHSTATUS is %#" PRIx64
				", with non-invasive debug disabled",
				device->label, value);
	if ((device->class == CLASS_SOURCE || device_is_sink(device)) &&
	    attribute_number(&value, "%s/bus/coresight/devices/%s/%s", root, device->name, toggle) && value)
		topology_report(topology, SEVERITY_WARNING, FINDING_LEFT_ENABLED, device, "%s has %s set",
				device->label, toggle);
}

void topology_examine_state(struct topology *topology, const char *root)
{
	vec_for(device, &topology->devices)
		examine_device(topology, root, *device);
	if (misses_trbe_or_spe(topology)) {
		autofree char *meltdown =
			attribute_text("%s/devices/system/cpu/vulnerabilities/meltdown", root);

		if (meltdown && strstr(meltdown, "PTI"))
			report_kpti(topology);
	}
}

/* KASLR or kpti=1 turns KPTI on for CPUs that sysfs calls "Not affected", and only the log says so. */
static bool log_mentions_kpti(void)
{
	int size = klogctl(SYSLOG_SIZE, NULL, 0);

	if (size <= 0)
		return false;

	autofree char *log = xcalloc((size_t)size + 1, 1);
	return klogctl(SYSLOG_READ_ALL, log, size) > 0 &&
	       strstr(log, "detected: Kernel page table isolation");
}

void topology_examine_rights(struct topology *topology, const struct rights *rights)
{
	uint64_t wanted = topology->ptt.count ? PTT_LOCKABLE : AMPLE_LOCKABLE;

	if (rights->user_errno)
		topology_report(topology, SEVERITY_ERROR, FINDING_NO_PERMISSION, NULL,
				"this user may not open perf events (%s): kernel.perf_event_paranoid is %d",
				strerror(rights->user_errno), rights->paranoid);
	else if (!rights->kernel || !rights->cpu_wide)
		topology_report(topology, SEVERITY_WARNING, FINDING_LIMITED_PERMISSION, NULL,
				"this user may not trace %s: kernel.perf_event_paranoid is %d",
				rights->kernel ? "whole CPUs" : "the kernel or whole CPUs", rights->paranoid);
	if (rights->lockable < wanted)
		topology_report(topology,
				rights->lockable < LEAST_LOCKABLE ? SEVERITY_ERROR : SEVERITY_WARNING,
				FINDING_LOCKED_MEMORY, NULL,
				"this user may lock %" PRIu64 " KiB for trace buffers, and %" PRIu64
				" KiB may be needed",
				rights->lockable / KIB, wanted / KIB);
}

/* Asking the kernel takes in capabilities, namespaces, seccomp and distributions' own paranoid levels. */
static int refusal_of_event(bool kernel, pid_t pid, int cpu)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = PERF_ATTR_SIZE_VER0,
		.config = PERF_COUNT_SW_DUMMY,
		.disabled = 1,
		.exclude_kernel = !kernel,
	};
	int fd = (int)syscall(SYS_perf_event_open, &attr, pid, cpu, -1, PERF_FLAG_FD_CLOEXEC);

	if (fd < 0)
		return errno == EACCES || errno == EPERM || errno == ENOSYS ? errno : 0;
	close(fd);
	return 0;
}

static uint64_t lockable_bytes(const struct topology *topology, int paranoid)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct capabilities[_LINUX_CAPABILITY_U32S_3] = { 0 };
	struct rlimit limit;
	uint64_t per_cpu = 0;

	syscall(SYS_capget, &header, capabilities);
	if (paranoid < 0 || (capabilities[0].effective & CAP_TO_MASK(CAP_IPC_LOCK)) ||
	    getrlimit(RLIMIT_MEMLOCK, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY)
		return UINT64_MAX;
	attribute_number(&per_cpu, "/proc/sys/kernel/perf_event_mlock_kb");
	return per_cpu * KIB * cpus_count(&topology->online) + limit.rlim_cur;
}

static struct rights read_rights(const struct topology *topology)
{
	autofree char *level = attribute_text("/proc/sys/kernel/perf_event_paranoid");
	int paranoid = level ? (int)strtol(level, NULL, 10) : 2;
	int first_cpu = cpus_next(&topology->online, -1);
	bool everything = !refusal_of_event(true, -1, first_cpu);

	return (struct rights){
		.user_errno = everything ? 0 : refusal_of_event(false, 0, -1),
		.kernel = everything || !refusal_of_event(true, 0, -1),
		.cpu_wide = everything,
		.paranoid = paranoid,
		.lockable = lockable_bytes(topology, paranoid),
	};
}

static bool is_locked(const char *folder)
{
	int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	bool locked = fd >= 0 && flock(fd, LOCK_SH | LOCK_NB) != 0;

	if (fd >= 0)
		close(fd);
	return locked;
}

void topology_examine_undo(struct topology *topology, const char *undo_file, const char *lock_folder)
{
	autofree char *text = attribute_text("%s", undo_file);

	if (!text || is_locked(lock_folder))
		return;
	/* Last change first: a source has to stop before its sink. */
	while (*text) {
		char *newline = strrchr(text, '\n'), *line = newline ? newline + 1 : text, *original = line;
		const char *path = strsep(&original, "\t"), *value = strsep(&original, "\t");
		/* A tracer's filters may hold kernel addresses. */
		autofree char *masked = text_masked(value ?: "");

		if (*path)
			topology_report(topology, SEVERITY_WARNING, FINDING_INTERRUPTED_RUN, NULL,
					"%s says that %s was '%s'", undo_file, path, masked);
		*(newline ?: text) = '\0';
	}
}

void topology_examine_live(struct topology *topology)
{
	topology_examine_state(topology, "/sys");
	if (misses_trbe_or_spe(topology) && !topology_has_finding(topology, FINDING_KPTI) &&
	    log_mentions_kpti())
		report_kpti(topology);
	if (topology->has_pmu || topology->spe.count || topology->ptt.count) {
		struct rights rights = read_rights(topology);

		topology_examine_rights(topology, &rights);
	}
	topology_examine_undo(topology, "/run/csroute/undo", "/sys/bus/event_source/devices");
}
