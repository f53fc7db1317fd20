// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Writes a perf.data that every perf from 6.1 on opens. That rules out anything newer than a 128-byte
 * attribute, and needs each AUX record to lie inside an indexed AUXTRACE record of the same CPU.
 */
#pragma once

#include <linux/perf_event.h>
#include <sys/types.h>
#include <sys/uio.h>

#include "harness/capture/capture.h"
#include "harness/capture/perf_attr.h"

/* What ends every record of an event that perf_writer_prepare() has seen. */
struct perf_origin {
	uint32_t pid, tid;
	uint32_t cpu, reserved;
	uint64_t id;
};

struct perf_aux_record {
	struct perf_event_header header;
	uint64_t offset, size, flags;
	struct perf_origin origin;
};

struct perf_writer;

/* Asks for the sample fields that the file needs. Call it before opening the event. */
void perf_writer_prepare(struct perf_event_attr *attr);

/*
 * Writes to a duplicate of `fd`, which must be empty and seekable. The AUXTRACE_INFO record comes first but
 * is known last, so `info_words` reserves its room. Write errors surface in perf_writer_close().
 */
struct perf_writer *perf_writer_open(int fd, enum capture_kind kind, const char *pmu,
				     const struct perf_event_attr *attr, size_t info_words);
void perf_writer_set_extras(struct perf_writer *writer, const struct attr_extras *extras);
/* Declares an event's ID, which its records carry. */
void perf_writer_add_event(struct perf_writer *writer, uint64_t id);

/* A record as the kernel wrote it. */
void perf_writer_record(struct perf_writer *writer, const struct perf_event_header *record);
/* The bytes at `offset` of an AUX stream, in two parts since they may wrap. Their AUX records follow. */
void perf_writer_trace(struct perf_writer *writer, const struct perf_origin *origin, uint64_t offset,
		       const struct iovec parts[2]);
/* Names a thread that began before the recording, and maps the file /COMMAND from its start at `address`. */
void perf_writer_program(struct perf_writer *writer, const struct perf_origin *origin, const char *command,
			 uint64_t address, uint64_t size);

/* Has the file end with this process's vDSO, which is no file that a decoder could look for. */
void perf_writer_keep_vdso(struct perf_writer *writer);

/* `midr` is zero if unknown. Frees the writer; false and errno if any write failed. */
bool perf_writer_close(struct perf_writer *writer, const uint64_t *info, uint64_t midr);

typedef VEC(uint64_t) info_words;

/* cs_etm's AUXTRACE_INFO, in version 1, for the caller to vec_free(). */
info_words perf_etm_info(uint32_t pmu_type, bool snapshot, const struct tracer *tracers, size_t count);
