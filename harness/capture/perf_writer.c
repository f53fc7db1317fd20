// SPDX-License-Identifier: GPL-2.0-or-later
/* The file is laid out as header, records, feature table, features, IDs, attribute, and perhaps the vDSO. */
#include "harness/capture/perf_writer.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/sysinfo.h>

#include "harness/capture/perf_format.h"

#define STRING_SIZE 64

#define ETM_INFO_VERSION 1

struct perf_writer {
	FILE *out;
	uint64_t position;
	int first_errno;
	enum capture_kind kind;
	const char *pmu;
	struct perf_event_attr attr;
	struct attr_extras extras;
	size_t info_words;
	uint32_t cpu_count;
	bool keeps_vdso;
	VEC(uint64_t) ids;
	VEC(struct section) index;
};

void perf_writer_prepare(struct perf_event_attr *attr)
{
	attr->size = ATTR_USUAL_SIZE;
	attr->sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER;
	attr->sample_id_all = 1;
}

static void note_failure(struct perf_writer *writer, bool failed)
{
	if (failed && !writer->first_errno)
		writer->first_errno = errno;
}

static void put(struct perf_writer *writer, const void *bytes, size_t size)
{
	note_failure(writer, size && writer->out && fwrite(bytes, size, 1, writer->out) != 1);
	writer->position += size;
}

static void put_zeros(struct perf_writer *writer, size_t size)
{
	autofree char *zeros = xcalloc(size + 1, 1);

	put(writer, zeros, size);
}

static void put_u32(struct perf_writer *writer, uint32_t value)
{
	put(writer, &value, sizeof(value));
}

static void put_string(struct perf_writer *writer, const char *text)
{
	char padded[STRING_SIZE] = "";

	snprintf(padded, sizeof(padded), "%s", text);
	put_u32(writer, sizeof(padded));
	put(writer, padded, sizeof(padded));
}

static void seek(struct perf_writer *writer, uint64_t position)
{
	note_failure(writer, writer->out && fseeko(writer->out, position, SEEK_SET) != 0);
	writer->position = position;
}

static size_t info_size(const struct perf_writer *writer)
{
	return sizeof(struct perf_event_header) + (1 + writer->info_words) * sizeof(uint64_t);
}

struct perf_writer *perf_writer_open(int fd, enum capture_kind kind, const char *pmu,
				     const struct perf_event_attr *attr, size_t words)
{
	struct perf_writer *writer = xcalloc(1, sizeof(*writer));

	*writer = (struct perf_writer){ .kind = kind, .pmu = pmu, .attr = *attr, .info_words = words };
	writer->cpu_count = get_nprocs_conf();
	writer->out = fdopen(fcntl(fd, F_DUPFD_CLOEXEC, 0), "w");
	note_failure(writer, !writer->out);
	put_zeros(writer, sizeof(struct file_header) + info_size(writer));
	return writer;
}

void perf_writer_set_extras(struct perf_writer *writer, const struct attr_extras *extras)
{
	writer->extras = *extras;
}

void perf_writer_add_event(struct perf_writer *writer, uint64_t id)
{
	vec_push(&writer->ids, id);
}

void perf_writer_record(struct perf_writer *writer, const struct perf_event_header *record)
{
	put(writer, record, record->size);
}

void perf_writer_trace(struct perf_writer *writer, const struct perf_origin *origin, uint64_t offset,
		       const struct iovec parts[2])
{
	uint64_t size = parts[0].iov_len + parts[1].iov_len, padding = -size % sizeof(uint64_t);
	/* perf 6.12 wants the queue's index to be the CPU's number. */
	struct {
		struct perf_event_header header;
		uint64_t size, offset, reference;
		uint32_t index, tid, cpu, reserved;
	} record = {
		.header = { .type = RECORD_AUXTRACE, .size = sizeof(record) },
		.size = size + padding,
		.offset = offset,
		.reference = writer->index.count,
		.index = origin->cpu,
		.tid = origin->tid,
		.cpu = origin->cpu,
	};

	writer->cpu_count = MAX(writer->cpu_count, origin->cpu + 1);
	vec_push(&writer->index, (struct section){ writer->position, sizeof(record) });
	put(writer, &record, sizeof(record));
	put(writer, parts[0].iov_base, parts[0].iov_len);
	put(writer, parts[1].iov_base, parts[1].iov_len);
	put_zeros(writer, padding);
}

void perf_writer_program(struct perf_writer *writer, const struct perf_origin *origin, const char *command,
			 uint64_t address, uint64_t size)
{
	struct {
		struct perf_event_header header;
		uint32_t pid, tid;
		char command[16];
		struct perf_origin origin;
	} name = { { PERF_RECORD_COMM, 0, sizeof(name) }, origin->pid, origin->tid, "", *origin };
	struct {
		struct perf_event_header header;
		uint32_t pid, tid;
		uint64_t address, size, file_offset;
		uint8_t file_identity[24];
		uint32_t protection, flags;
		char path[24];
		struct perf_origin origin;
	} map = {
		.header = { PERF_RECORD_MMAP2, PERF_RECORD_MISC_USER, sizeof(map) },
		.pid = origin->pid,
		.tid = origin->tid,
		.address = address,
		.size = size,
		.protection = PROT_READ | PROT_EXEC,
		.flags = MAP_PRIVATE,
		.origin = *origin,
	};

	snprintf(name.command, sizeof(name.command), "%s", command);
	snprintf(map.path, sizeof(map.path), "/%s", command);
	put(writer, &name, sizeof(name));
	put(writer, &map, sizeof(map));
}

static void put_feature(struct perf_writer *writer, enum feature feature, uint64_t midr)
{
	autofree char *cpuid = xasprintf("0x%016" PRIx64, midr);
	autofree char *cpus = xasprintf("0-%u", writer->cpu_count - 1);
	uint64_t entries = writer->index.count;

	switch (feature) {
	case FEATURE_ARCH:
		put_string(writer, "aarch64");
		break;
	case FEATURE_NRCPUS:
		put_u32(writer, writer->cpu_count);
		put_u32(writer, writer->cpu_count);
		break;
	case FEATURE_NUMA_TOPOLOGY:
		/* perf c2c refuses a file without nodes, so all CPUs go into node 0, of no stated size. */
		put_u32(writer, 1);
		put_zeros(writer, sizeof(uint32_t) + 2 * sizeof(uint64_t));
		put_string(writer, cpus);
		break;
	case FEATURE_CPUID:
		put_string(writer, cpuid);
		break;
	case FEATURE_PMU_MAPPINGS:
		put_u32(writer, 1);
		put_u32(writer, writer->attr.type);
		put_string(writer, writer->pmu);
		break;
	case FEATURE_AUXTRACE_INDEX:
		put(writer, &entries, sizeof(entries));
		put(writer, writer->index.items, entries * sizeof(struct section));
		break;
	case FEATURE_BUILD_ID: /* only read */
		break;
	}
}

static void put_features(struct perf_writer *writer, struct file_header *header, uint64_t midr)
{
	static const enum feature features[] = { FEATURE_ARCH,         FEATURE_NRCPUS,
						 FEATURE_CPUID,        FEATURE_NUMA_TOPOLOGY,
						 FEATURE_PMU_MAPPINGS, FEATURE_AUXTRACE_INDEX };
	struct section table[ARRAY_SIZE(features)];
	uint64_t table_offset = writer->position;

	put_zeros(writer, sizeof(table));
	for (size_t i = 0; i < ARRAY_SIZE(features); i++) {
		table[i].offset = writer->position;
		put_feature(writer, features[i], midr);
		table[i].size = writer->position - table[i].offset;
		header->features[0] |= UINT64_C(1) << features[i];
	}

	uint64_t end = writer->position;

	seek(writer, table_offset);
	put(writer, table, sizeof(table));
	seek(writer, end);
}

static void put_attribute(struct perf_writer *writer, struct file_header *header)
{
	put_zeros(writer, -writer->position % sizeof(uint64_t));

	struct section ids = { writer->position, writer->ids.count * sizeof(uint64_t) };
	union whole_attr whole = attr_with_extras(&writer->attr, &writer->extras);

	put(writer, writer->ids.items, ids.size);
	header->attr_size = whole.attr.size + sizeof(struct section);
	header->attrs = (struct section){ writer->position, header->attr_size };
	put(writer, &whole, whole.attr.size);
	put(writer, &ids, sizeof(ids));
}

void perf_writer_keep_vdso(struct perf_writer *writer)
{
	writer->keeps_vdso = true;
}

static void put_vdso(struct perf_writer *writer)
{
	const Elf64_Ehdr *vdso =
		(const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR); /* NOLINT(performance-no-int-to-ptr) */

	if (!vdso)
		return;

	uint64_t size = vdso->e_shoff + (uint64_t)vdso->e_shnum * vdso->e_shentsize;

	put_zeros(writer, -writer->position % sizeof(uint64_t));
	put(writer, vdso, size);
	put(writer, &size, sizeof(size));
	put(writer, VDSO_MAGIC, strlen(VDSO_MAGIC));
}

static void put_info(struct perf_writer *writer, const uint64_t *info)
{
	static const uint64_t kinds[] = { [CAPTURE_ETM] = 3, [CAPTURE_SPE] = 4, [CAPTURE_PTT] = 6 };
	struct perf_event_header header = { .type = RECORD_AUXTRACE_INFO, .size = info_size(writer) };

	errno = E2BIG;
	note_failure(writer, header.size != info_size(writer));
	put(writer, &header, sizeof(header));
	put(writer, &kinds[writer->kind], sizeof(uint64_t));
	put(writer, info, writer->info_words * sizeof(*info));
}

bool perf_writer_close(struct perf_writer *writer, const uint64_t *info, uint64_t midr)
{
	struct file_header header = {
		.magic = { 'P', 'E', 'R', 'F', 'I', 'L', 'E', '2' },
		.size = sizeof(header),
		.data = { sizeof(header), writer->position - sizeof(header) },
	};

	put_features(writer, &header, midr);
	put_attribute(writer, &header);
	if (writer->keeps_vdso)
		put_vdso(writer);
	seek(writer, 0);
	put(writer, &header, sizeof(header));
	put_info(writer, info);
	note_failure(writer, writer->out && fclose(writer->out) != 0);

	int first_errno = writer->first_errno;

	vec_free(&writer->ids);
	vec_free(&writer->index);
	free(writer);
	errno = first_errno;
	return !first_errno;
}

info_words perf_etm_info(uint32_t pmu_type, bool snapshot, const struct tracer *tracers, size_t count)
{
	info_words info = { 0 };

	vec_push(&info, ETM_INFO_VERSION);
	vec_push(&info, (uint64_t)pmu_type << 32 | count);
	vec_push(&info, snapshot);
	for (const struct tracer *tracer = tracers; tracer < tracers + count; tracer++) {
		bool ete = tracer->protocol == PROTOCOL_ETE;
		const uint64_t block[] = {
			ete ? MAGIC_ETE : MAGIC_ETMV4,
			tracer->cpu,
			ete ? 9 : 8, /* the words that follow */
			tracer->config,
			tracer->trace_id,
			tracer->idr0,
			tracer->idr1,
			tracer->idr2,
			tracer->idr8,
			tracer->authstatus,
		};

		for (size_t i = 0; i < ARRAY_SIZE(block); i++)
			vec_push(&info, block[i]);
		if (ete)
			vec_push(&info, tracer->devarch);
		vec_push(&info, (int64_t)tracer->ts_source);
	}
	return info;
}
