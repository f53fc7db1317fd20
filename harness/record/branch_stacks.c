// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/record/branch_stacks.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/file.h"
#include "harness/record/trial.h"
#include "harness/workload/process.h"

#define PERIOD_CYCLES 200000
#define LEAST_SAMPLES 2
#define DATA_BYTES (256 << 10)

struct stack_sample {
	struct perf_event_header header;
	uint64_t count;
};

/* The tail never moves, so the records lie in one piece. Returns whether they are enough. */
static bool copy_stacks(const struct perf_event_mmap_page *ring, unsigned depth, int file)
{
	const uint8_t *data = (const uint8_t *)ring + ring->data_offset;
	uint64_t head = __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE);
	unsigned samples = 0;
	bool is_deep = false;

	for (uint64_t at = 0; at < head;) {
		const struct stack_sample *sample = (const void *)(data + at);

		at += sample->header.size;
		if (sample->header.type != PERF_RECORD_SAMPLE)
			continue;
		samples++;
		is_deep |= sample->count >= depth;
		if (file >= 0)
			write_all(file, &sample->count, sample->header.size - sizeof(sample->header));
	}
	return samples >= LEAST_SAMPLES && is_deep;
}

static void run_bursts(const struct stack_request *request, pid_t pid,
		       const struct perf_event_mmap_page *ring, struct evidence *evidence)
{
	struct error error;

	for (unsigned burst = 0; burst < request->workload.bursts && !copy_stacks(ring, request->depth, -1);
	     burst++) {
		workload_resume(pid);
		if (!workload_await_pause(pid, &error)) {
			evidence_error(evidence, "%s", error.text);
			return;
		}
	}
	copy_stacks(ring, request->depth, evidence_add_file(evidence, request->file));
}

int branch_stacks_record(const struct stack_request *request, struct evidence *evidence)
{
	const struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_HARDWARE,
		.config = PERF_COUNT_HW_CPU_CYCLES,
		.sample_period = PERIOD_CYCLES,
		.sample_type = PERF_SAMPLE_BRANCH_STACK,
		.branch_sample_type =
			request->branch_types | PERF_SAMPLE_BRANCH_USER | PERF_SAMPLE_BRANCH_TYPE_SAVE,
		.exclude_kernel = 1,
		.exclude_hv = 1,
	};
	size_t size = getpagesize() + DATA_BYTES;
	struct error error;
	pid_t pid = workload_spawn(trial_image(evidence), &request->workload, request->cpu, &error);

	if (pid < 0) {
		evidence_error(evidence, "%s", error.text);
		return 0;
	}

	int fd = (int)syscall(SYS_perf_event_open, &attr, pid, request->cpu, -1, PERF_FLAG_FD_CLOEXEC),
	    errnum = fd < 0 ? errno : 0;
	void *ring = fd < 0 ? MAP_FAILED : mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	if (ring != MAP_FAILED) {
		run_bursts(request, pid, ring, evidence);
		munmap(ring, size);
	} else if (!errnum) {
		evidence_error(evidence, "cannot map a buffer for the samples: %m");
	}
	close(fd);
	process_end(pid);
	return errnum;
}
