// SPDX-License-Identifier: GPL-2.0-or-later
/* Arm SPE: the packets and records in a run of bytes, and what a load's data source means. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "harness/isa/instruction.h"

enum spe_packet_type {
	SPE_BAD, /* a byte that opens no packet */
	SPE_CUT, /* the bytes end within the packet */
	SPE_PADDING,
	SPE_END,
	SPE_TIMESTAMP,
	SPE_ADDRESS,
	SPE_COUNTER,
	SPE_CONTEXT,
	SPE_OPERATION,
	SPE_EVENTS,
	SPE_SOURCE,
};

struct spe_packet {
	enum spe_packet_type type;
	unsigned index; /* which address, counter, context or class of operation */
	size_t size;    /* at least 1 */
	uint64_t payload;
};

/* The packet at `at`, which must be below `size`. A run of padding is one packet. */
struct spe_packet spe_packet_at(const uint8_t *bytes, size_t size, size_t at);

extern const char *const spe_operation_names[SPE_OPERATIONS];

enum spe_event {
	SPE_EVENT_EXCEPTION = 1 << 0,
	SPE_EVENT_RETIRED = 1 << 1,
	SPE_EVENT_L1D_ACCESS = 1 << 2,
	SPE_EVENT_L1D_REFILL = 1 << 3,
	SPE_EVENT_TLB_ACCESS = 1 << 4,
	SPE_EVENT_TLB_WALK = 1 << 5,
	SPE_EVENT_NOT_TAKEN = 1 << 6,
	SPE_EVENT_MISPREDICTED = 1 << 7,
	SPE_EVENT_LLC_ACCESS = 1 << 8,
	SPE_EVENT_LLC_MISS = 1 << 9,
	SPE_EVENT_REMOTE = 1 << 10,
	SPE_EVENT_L2D_ACCESS = 1 << 19,
	SPE_EVENT_L2D_MISS = 1 << 20,
	SPE_EVENT_MODIFIED = 1 << 21,
	SPE_EVENT_RECENTLY_FETCHED = 1 << 22,
	SPE_EVENT_SNOOPED = 1 << 23,
};

/* As perf prints it; NULL for a bit, below 64, that the architecture leaves to the implementation. */
const char *spe_event_name(unsigned bit);

/* The packets that a record had. Addresses and latencies are in the order of their packets' indices. */
enum spe_field {
	SPE_HAS_PC = 1 << 0,
	SPE_HAS_TARGET = 1 << 1,
	SPE_HAS_DATA_ADDRESS = 1 << 2,
	SPE_HAS_PHYSICAL_ADDRESS = 1 << 3,
	SPE_HAS_PREVIOUS_TARGET = 1 << 4,
	SPE_HAS_TOTAL_LATENCY = 1 << 5,
	SPE_HAS_ISSUE_LATENCY = 1 << 6,
	SPE_HAS_TRANSLATION_LATENCY = 1 << 7,
	SPE_HAS_CONTEXT = 1 << 8,
	SPE_HAS_OPERATION = 1 << 9,
	SPE_HAS_EVENTS = 1 << 10,
	SPE_HAS_SOURCE = 1 << 11,
	SPE_HAS_TIMESTAMP = 1 << 12,
};

/* In a branch's subclass. */
#define SPE_BRANCH_CONDITIONAL 0x1
#define SPE_BRANCH_INDIRECT 0x2

/* One sampled operation. Absent fields are zero. Addresses are as perf gives them: no tag, kernel ones
 * extended. */
struct spe_record {
	uint64_t pc, target, data_address, physical_address, previous_target;
	uint64_t events, source, timestamp;
	uint32_t fields, context;
	uint16_t total_latency, issue_latency, translation_latency;
	uint8_t exception_level, subclass;
	enum spe_operation operation;
};

/* Set the first members and leave the rest zero. */
struct spe_reader {
	const uint8_t *bytes;
	size_t size;
	bool ragged; /* the bytes may begin or end within a packet, as in snapshot mode or after lost data */

	size_t at;
	uint64_t errors;        /* unknown packets, and records that break off in the middle of the bytes */
	uint64_t partial;       /* records cut by the start or the end of the bytes */
	uint64_t skipped_bytes; /* on the way to the next whole record */
	size_t first_error;     /* its offset */
};

/* False at the end. Only the first record can lack a PC, and only when it is partial. */
bool spe_next(struct spe_reader *reader, struct spe_record *record);

/* Whether bytes of unknown origin are an SPE buffer. CoreSight trace and noise make no run of sound records.
 */
bool spe_is_buffer(const uint8_t *bytes, size_t size);

/* Moves `bytes` past the next thing that looks like a data address. It finds each real one, and fast. */
bool spe_next_possible_address(const uint8_t **bytes, const uint8_t *end, uint64_t *address);

static inline bool spe_is_memory_sample(const struct spe_record *record)
{
	return record->operation == SPE_LOAD || record->operation == SPE_STORE;
}

/* One data source code of one family of cores. */
struct spe_source {
	unsigned code;
	const char *name;
	uint64_t data_src; /* level, snoop and remote bits of perf's union perf_mem_data_src */
};

struct spe_core {
	unsigned implementer, part;
	const struct spe_source *sources; /* up to one without a name */
};

/* NULL for a core whose codes we do not know. */
const struct spe_core *spe_core_find(uint64_t midr);
/* NULL unless the record is a load with a code that this core, which may be NULL, is known to give. */
const struct spe_source *spe_source_of(const struct spe_core *core, const struct spe_record *record);
/* Whether the data came out of another CPU's cache. Takes NULL. */
bool spe_source_is_peer(const struct spe_source *source);

/* perf's data_src for the record. `sees_snoops`: the core implements the snooped event. */
uint64_t spe_data_src(const struct spe_core *core, const struct spe_record *record, bool sees_snoops);
const char *data_src_level(uint64_t data_src);
const char *data_src_snoop(uint64_t data_src);
