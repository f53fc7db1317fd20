// SPDX-License-Identifier: GPL-2.0-or-later
/* The perf.data container: header, events and feature sections. Every size in it may be wrong. */
#include "harness/capture/perf_reader.h"

#include <inttypes.h>
#include <linux/perf_event.h>
#include <stddef.h>
#include <stdio.h>

#include "base/input_file.h"
#include "base/text.h"

enum {
	INFO_CS_ETM = 3,
	INFO_ARM_SPE = 4,
	INFO_HISI_PTT = 6,

	EVENT_LIMIT = 1024,
	ID_LIMIT = 1 << 16,
	PIPE_HEADER_SIZE = 16,
	BUILD_ID_HAS_SIZE = 1 << 15,
};

static bool opens_with(struct mapped_file file, const char *magic)
{
	return file.size >= strlen(magic) && memcmp(file.bytes, magic, strlen(magic)) == 0;
}

static bool read_header(struct reader *reader, struct error *error)
{
	const char *path = reader->capture->path;
	struct mapped_file file = reader->file;

	if (!file.size)
		return error_set(error, "%s: the file is empty", path);
	if (opens_with(file, "2ELIFREP"))
		return error_set(error, "%s: recorded on a big-endian machine, which is not supported", path);
	if (!opens_with(file, PERF_MAGIC) && input_is_other_kind(path, file.bytes, file.size, error))
		return false;
	if (!opens_with(file, PERF_MAGIC))
		return error_set(error,
				 "%s: neither a perf.data file nor a snapshot folder; for a bare dump of a "
				 "sink or of an SPE buffer, give --raw",
				 path);
	memcpy(&reader->header, file.bytes, MIN(file.size, sizeof(reader->header)));
	reader->is_pipe = file.size >= PIPE_HEADER_SIZE && reader->header.size == PIPE_HEADER_SIZE;
	if (reader->is_pipe) {
		reader->header =
			(struct file_header){ .data = { PIPE_HEADER_SIZE, file.size - PIPE_HEADER_SIZE } };
		return true;
	}
	if (file.size < sizeof(reader->header))
		return error_set(error, "%s: cut off inside its header", path);
	if (reader->header.attr_size < PERF_ATTR_SIZE_VER0 + sizeof(struct section) ||
	    reader->header.attrs.size < reader->header.attr_size || !in_file(reader, reader->header.attrs))
		return error_set(error, "%s: its list of events is damaged or cut off", path);
	if (reader->header.data.offset > file.size)
		return error_set(error, "%s: cut off before its first record", path);
	return true;
}

void perf_add_event(struct reader *reader, const uint8_t *bytes, struct mapped_file ids)
{
	struct perf_event_attr attr = { 0 };

	if (reader->events.count == EVENT_LIMIT)
		return;
	memcpy(&attr, bytes, PERF_ATTR_SIZE_VER0);

	uint64_t sample_type = attr.sample_id_all ? attr.sample_type : 0;
	size_t before = reader->ids.count;

	if (!reader->events.count)
		reader->sample_type = sample_type;
	vec_push(&reader->events, attr);
	reader->all_timed &= !!(sample_type & PERF_SAMPLE_TIME);
	/* The file's size bounds a list that damage has made endless. */
	for (size_t at = 0; sample_type != reader->sample_type && at + 8 <= ids.size &&
			    reader->ids.count < MIN(reader->file.size / 8, ID_LIMIT);
	     at += 8)
		vec_push(&reader->ids, (struct event_id){ load(ids.bytes + at, 8), sample_type });
	if (reader->ids.count > before)
		vec_sort(&reader->ids, event_id_compare);
}

static void read_events(struct reader *reader)
{
	const struct file_header *header = &reader->header;

	reader->all_timed = true;
	for (size_t i = 0; i < header->attrs.size / MAX(header->attr_size, 1); i++) {
		const uint8_t *entry = reader->file.bytes + header->attrs.offset + i * header->attr_size;
		struct section ids;

		memcpy(&ids, entry + header->attr_size - sizeof(ids), sizeof(ids));
		perf_add_event(reader, entry,
			       in_file(reader, ids)
				       ? (struct mapped_file){ reader->file.bytes + ids.offset, ids.size }
				       : (struct mapped_file){ 0 });
	}
}

static struct mapped_file feature(struct reader *reader, unsigned bit, const char *name)
{
	uint64_t bits = reader->header.features[0];
	size_t index = __builtin_popcountll(bits & ((1 << bit) - 1));
	struct section entry = {
		reader->header.data.offset + reader->header.data.size + index * sizeof(entry), sizeof(entry)
	};

	if (!(bits >> bit & 1))
		return (struct mapped_file){ 0 };
	if (in_file(reader, entry)) {
		memcpy(&entry, reader->file.bytes + entry.offset, sizeof(entry));
		if (in_file(reader, entry))
			return (struct mapped_file){ reader->file.bytes + entry.offset, entry.size };
	}
	capture_problem(reader->capture,
			"the file is cut off or damaged after its records: its %s section is lost", name);
	return (struct mapped_file){ 0 };
}

static void read_build_ids(struct reader *reader, struct mapped_file list)
{
	enum {
		ID = 12,
		ID_SIZE = 32,
		NAME = 36
	};

	for (size_t at = 0, size; list.size - at >= NAME; at += size) {
		const uint8_t *entry = list.bytes + at;

		size = load(entry + offsetof(struct perf_event_header, size), 2);
		if (size < NAME || size > list.size - at) {
			capture_problem(reader->capture, "the list of build IDs is damaged");
			return;
		}

		bool has_size = load(entry + offsetof(struct perf_event_header, misc), 2) & BUILD_ID_HAS_SIZE;
		autofree char *path = xasprintf("%.*s", (int)(size - NAME), entry + NAME);
		/* The kernel's mapping has the name of a symbol after the "[kernel.kallsyms]". */
		size_t compared = strlen(path) + (path[0] != '[');

		vec_for(mapping, &reader->capture->mappings)
			if (!mapping->build_id[0] && strncmp(mapping->path, path, compared) == 0)
				build_id_format(mapping->build_id, entry + ID,
						has_size ? entry[ID_SIZE] : BUILD_ID_TEXT_SIZE / 2);
	}
}

void perf_read_cpuid(struct reader *reader, struct mapped_file cpuid)
{
	if (cpuid.size <= 4)
		return;

	autofree char *text = xasprintf("%.*s", (int)MIN(cpuid.size - 4, 64), cpuid.bytes + 4);

	if (!text_to_number(text, &reader->capture->midr))
		reader->capture->midr = 0;
}

static void read_event_config(struct reader *reader)
{
	struct capture *capture = reader->capture;
	const uint64_t *info = capture->info.items;
	/* SPE's header gained a version and a size in front of the PMU's type. */
	bool versioned_spe = capture->kind == CAPTURE_SPE && capture->info.count > 2;

	if (!capture->info.count)
		return;

	uint64_t pmu = capture->kind == CAPTURE_ETM ? info[1] >> 32 : info[versioned_spe ? 2 : 0];

	for (size_t i = reader->events.count; i--;)
		if (reader->events.items[i].type == pmu)
			capture->event_config = reader->events.items[i].config;
}

static void find_vdso(struct reader *reader)
{
	struct mapped_file file = reader->file;
	size_t trailer = sizeof(uint64_t) + strlen(VDSO_MAGIC);
	const uint8_t *end = file.bytes + file.size - MIN(trailer, file.size);

	if (file.size > trailer && memcmp(end + sizeof(uint64_t), VDSO_MAGIC, strlen(VDSO_MAGIC)) == 0 &&
	    load(end, 8) <= file.size - trailer)
		reader->capture->vdso = (struct mapped_file){ end - load(end, 8), load(end, 8) };
}

static bool read_kind(struct reader *reader, struct error *error)
{
	struct capture *capture = reader->capture;

	switch (reader->info_kind) {
	case INFO_CS_ETM:
		capture->kind = CAPTURE_ETM;
		if (!perf_etm_read_info(capture, error))
			return false;
		vec_for(hw_id, &reader->hw_ids)
			perf_etm_apply_hw_id(capture, hw_id->cpu, hw_id->value);
		return true;
	case INFO_ARM_SPE:
		capture->kind = CAPTURE_SPE;
		return true;
	case INFO_HISI_PTT:
		capture->kind = CAPTURE_PTT;
		return true;
	case 0:
		if (capture->problems.count)
			return error_set(error, "%s: %s", capture->path, capture->problems.items[0]);
		return error_set(error,
				 "%s: holds no hardware trace; record a cs_etm, arm_spe or hisi_ptt event",
				 capture->path);
	default:
		return error_set(error,
				 "%s: its hardware trace (AUXTRACE kind %u) is not CoreSight, SPE or PTT",
				 capture->path, reader->info_kind);
	}
}

static bool read_all(struct reader *reader, struct error *error)
{
	struct capture *capture = reader->capture;

	if (!read_header(reader, error))
		return false;
	read_events(reader);
	if (perf_records_read(reader)) {
		vec_push(&reader->build_ids, feature(reader, FEATURE_BUILD_ID, "build ID"));
		perf_read_cpuid(reader, feature(reader, FEATURE_CPUID, "CPUID"));
	}
	vec_for(list, &reader->build_ids)
		read_build_ids(reader, *list);
	find_vdso(reader);
	if (!read_kind(reader, error))
		return false;
	read_event_config(reader);
	perf_aux_to_fragments(capture, reader->file.bytes, &reader->aux);
	capture_sort(capture);
	return true;
}

bool perf_data_read(struct capture *capture, struct mapped_file file, struct error *error)
{
	struct reader reader = { .capture = capture, .file = file };
	bool understood = read_all(&reader, error);

	vec_free(&reader.events);
	vec_free(&reader.build_ids);
	vec_free(&reader.ids);
	vec_free(&reader.hw_ids);
	vec_free(&reader.aux.records);
	vec_free(&reader.aux.copies);
	return understood;
}
