// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/record/recorder.h"

#include <errno.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/file.h"

#define DEFAULT_DATA_PAGES 8
#define MIDR_WITHOUT_REVISION 0xff00fff0

/* AUX records that follow each other in the buffer and on one CPU, and so share an AUXTRACE record. */
struct stretch {
	VEC(struct perf_aux_record) records;
	uint64_t start, end;
};

size_t recorder_round_size(size_t aux_size)
{
	size_t size = 2 * (size_t)getpagesize();

	while (size < aux_size)
		size *= 2;
	return size;
}

uint64_t cpu_midr(int cpu)
{
	uint64_t midr = 0;

	attribute_number(&midr, "/sys/devices/system/cpu/cpu%d/regs/identification/midr_el1", cpu);
	return midr;
}

/* Neoverse N2, Cortex-A710 and X2, and Cobalt 100. */
bool cpu_has_trbe_errata(int cpu)
{
	uint64_t core = cpu_midr(cpu) & MIDR_WITHOUT_REVISION;

	return core == 0x4100d490 || core == 0x4100d470 || core == 0x4100d480 || core == 0x6d00d490;
}

static void *map(int fd, size_t size, int protection, off_t offset)
{
	void *memory = mmap(NULL, size, protection, MAP_SHARED, fd, offset);

	return memory == MAP_FAILED ? NULL : memory;
}

/* Sets `*step` to the last that it tried. */
static bool attach(struct recorder *recorder, const struct recorder_setup *setup, enum refused_step *step)
{
	size_t rings_size = (1 + (setup->data_pages ?: DEFAULT_DATA_PAGES)) * getpagesize();
	union whole_attr whole = attr_with_extras(&setup->attr, &setup->extras);

	*step = REFUSED_OPEN;
	whole.attr.disabled = 1;
	whole.attr.aux_watermark = setup->wakeup_bytes ?: recorder->aux_size / (setup->wakes_at_half ? 2 : 1);
	recorder->fd = syscall(SYS_perf_event_open, &whole, setup->pid, setup->cpu, -1, PERF_FLAG_FD_CLOEXEC);
	if (recorder->fd < 0 || ioctl(recorder->fd, PERF_EVENT_IOC_ID, &recorder->id) != 0)
		return false;
	*step = REFUSED_FILTER;
	if (setup->filter && ioctl(recorder->fd, PERF_EVENT_IOC_SET_FILTER, setup->filter) != 0)
		return false;
	*step = REFUSED_MAP;
	recorder->control = map(recorder->fd, rings_size, PROT_READ | PROT_WRITE, 0);
	if (!recorder->control)
		return false;
	recorder->control->aux_offset = rings_size;
	recorder->control->aux_size = recorder->aux_size;
	/* A buffer that we cannot write to is what asks for snapshot mode. */
	recorder->aux = map(recorder->fd, recorder->aux_size, PROT_READ | (setup->snapshot ? 0 : PROT_WRITE),
			    rings_size);
	return recorder->aux;
}

struct refusal *refusal_create(enum refused_step step, int errnum)
{
	struct refusal *refusal = xcalloc(1, sizeof(*refusal));
	struct rlimit locked;

	getrlimit(RLIMIT_MEMLOCK, &locked);
	*refusal = (struct refusal){ .step = step,
				     .errnum = errnum,
				     .locked_limit = (long long)locked.rlim_cur,
				     .paranoid = attribute_text("/proc/sys/kernel/perf_event_paranoid"),
				     .cpu = -1 };
	return refusal;
}

struct recorder *recorder_open(const struct recorder_setup *setup, struct refusal **refusal)
{
	for (size_t size = recorder_round_size(setup->aux_size);; size /= 2) {
		struct recorder *recorder = xcalloc(1, sizeof(*recorder));
		enum refused_step step;

		*recorder = (struct recorder){ .extras = setup->extras,
					       .aux_size = size,
					       .tid = setup->pid,
					       .snapshot = setup->snapshot };
		if (attach(recorder, setup, &step))
			return recorder;

		int errnum = errno;
		bool over_limit = recorder->control && errnum == EPERM;

		recorder_close(recorder);
		if (!over_limit || !setup->least_aux_size ||
		    size <= recorder_round_size(setup->least_aux_size)) {
			*refusal = refusal_create(step, errnum);
			(*refusal)->aux_size = (long long)size;
			return NULL;
		}
	}
}

struct recorder *recorder_try(const struct recorder_setup *setup, int *errnum)
{
	struct refusal *refusal = NULL;
	struct recorder *recorder = recorder_open(setup, &refusal);

	*errnum = refusal ? (int)refusal->errnum : 0;
	if (refusal)
		free(refusal->paranoid);
	free(refusal);
	return recorder;
}

struct refusal *recorder_switch_refusal(const struct recorder *recorder)
{
	return recorder->switch_errno ? refusal_create(REFUSED_ENABLE, recorder->switch_errno) : NULL;
}

void recorder_enable(struct recorder *recorder)
{
	if (ioctl(recorder->fd, PERF_EVENT_IOC_ENABLE, 0) != 0)
		recorder->switch_errno = errno;
}

void recorder_disable(struct recorder *recorder)
{
	if (ioctl(recorder->fd, PERF_EVENT_IOC_DISABLE, 0) != 0)
		recorder->switch_errno = errno;
}

static void ring_slice(uint8_t *ring, size_t ring_size, uint64_t position, size_t size, struct iovec parts[2])
{
	size_t start = position % ring_size, first = size < ring_size - start ? size : ring_size - start;

	parts[0] = (struct iovec){ ring + start, first };
	parts[1] = (struct iovec){ ring, size - first };
}

static void write_stretch(struct recorder *recorder, struct stretch *stretch, struct perf_writer *writer)
{
	struct iovec parts[2];

	if (!stretch->records.count)
		return;

	struct perf_origin origin = stretch->records.items[0].origin;

	origin.tid = recorder->tid ? (uint32_t)recorder->tid : origin.tid;
	ring_slice(recorder->aux, recorder->aux_size, stretch->start, stretch->end - stretch->start, parts);
	if (stretch->end > stretch->start)
		perf_writer_trace(writer, &origin, stretch->start, parts);
	vec_for(record, &stretch->records)
		perf_writer_record(writer, &record->header);
	stretch->records.count = 0;
}

static void take_aux(struct recorder *recorder, struct perf_aux_record record, uint64_t aux_head,
		     struct stretch *stretch, struct perf_writer *writer)
{
	uint64_t start = record.offset;

	recorder->bytes += record.size;
	/* In snapshot mode the offset is the fragment's end, and later trace may have overwritten its start.
	 */
	if (recorder->snapshot && record.size) {
		uint64_t oldest = aux_head > recorder->aux_size ? aux_head - recorder->aux_size : 0;

		if (record.offset <= oldest)
			return;
		if (record.size > record.offset - oldest)
			record.size = record.offset - oldest;
		start = record.offset - record.size;
	}
	if (record.size > recorder->aux_size)
		record.size = recorder->aux_size;
	if (stretch->records.count &&
	    (start != stretch->end ||
	     (!recorder->tid && record.origin.tid != stretch->records.items[0].origin.tid) ||
	     record.origin.cpu != stretch->records.items[0].origin.cpu ||
	     start + record.size - stretch->start > recorder->aux_size))
		write_stretch(recorder, stretch, writer);
	if (!stretch->records.count)
		stretch->start = start;
	stretch->end = start + record.size;
	vec_push(&stretch->records, record);
}

static void take_hardware_id(struct recorder *recorder, uint64_t payload, const struct perf_origin *origin)
{
	vec_push(&recorder->hardware_ids, (struct hardware_id){
						  .cpu = origin->cpu,
						  .trace_id = payload & 0xff,
						  .names_sink = payload >> 56 != 0, /* from version 0.1 */
						  .sink_hash = payload >> 8,
					  });
}

uint64_t recorder_drain(struct recorder *recorder, struct perf_writer *writer)
{
	static union {
		struct perf_event_header header;
		struct perf_aux_record aux;
		uint64_t words[(UINT16_MAX + 1) / sizeof(uint64_t)];
	} record;
	struct perf_event_mmap_page *control = recorder->control;
	uint8_t *ring = (uint8_t *)control + control->data_offset;
	/* The kernel moves this head after writing the AUX record, so read it before the records' head. */
	uint64_t aux_head = __atomic_load_n(&control->aux_head, __ATOMIC_ACQUIRE);
	uint64_t head = __atomic_load_n(&control->data_head, __ATOMIC_ACQUIRE), flags = 0;
	struct stretch stretch = { 0 };

	for (uint64_t tail = control->data_tail; tail < head; tail += record.header.size) {
		struct iovec parts[2];

		memcpy(&record.header, ring + tail % control->data_size, sizeof(record.header));
		ring_slice(ring, control->data_size, tail, record.header.size, parts);
		memcpy(mempcpy(&record, parts[0].iov_base, parts[0].iov_len), parts[1].iov_base,
		       parts[1].iov_len);
		if (record.header.type == PERF_RECORD_AUX) {
			flags |= record.aux.flags;
			take_aux(recorder, record.aux, aux_head, &stretch, writer);
			continue;
		}
		if (record.header.type == PERF_RECORD_AUX_OUTPUT_HW_ID)
			take_hardware_id(recorder, record.words[1], (const void *)&record.words[2]);
		if (record.header.type == PERF_RECORD_LOST)
			recorder->lost_records += record.words[2];
		/* A change of thread or mapping must not overtake the trace from before it. */
		if (record.header.type != PERF_RECORD_ITRACE_START)
			write_stretch(recorder, &stretch, writer);
		perf_writer_record(writer, &record.header);
	}
	write_stretch(recorder, &stretch, writer);
	vec_free(&stretch.records);
	__atomic_store_n(&control->data_tail, head, __ATOMIC_RELEASE);
	if (aux_head > control->aux_tail + recorder->aux_peak)
		recorder->aux_peak = aux_head - control->aux_tail;
	if (!recorder->snapshot && (stretch.end > control->aux_tail || aux_head > control->aux_tail))
		__atomic_store_n(&control->aux_tail, stretch.end > aux_head ? stretch.end : aux_head,
				 __ATOMIC_RELEASE);
	recorder->flags |= flags;
	return flags;
}

void recorder_close(struct recorder *recorder)
{
	if (!recorder)
		return;
	if (recorder->aux)
		munmap(recorder->aux, recorder->aux_size);
	if (recorder->control)
		munmap(recorder->control, recorder->control->aux_offset);
	if (recorder->fd >= 0)
		close(recorder->fd);
	vec_free(&recorder->hardware_ids);
	free(recorder);
}
