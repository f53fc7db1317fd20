// SPDX-License-Identifier: GPL-2.0-or-later
/* ETM and ETE trace as a sequence of elements, through OpenCSD. */
#pragma once

#include "harness/capture/capture.h"
#include "harness/isa/instruction.h"

enum element_type {
	ELEMENT_RANGE,
	ELEMENT_SYNC,     /* the decoder found its first synchronisation point, or found one again */
	ELEMENT_TRACE_ON, /* tracing resumes after a gap */
	ELEMENT_OVERFLOW, /* the trace unit announced that it dropped trace */
	ELEMENT_CONTEXT,
	ELEMENT_EXCEPTION,
	ELEMENT_EXCEPTION_RETURN,
	ELEMENT_TIMESTAMP,
	ELEMENT_CYCLES,
	ELEMENT_UNREADABLE, /* no program image at `start` */
	ELEMENT_ERROR,      /* a bad packet, or one that makes no sense here */
	ELEMENT_END,        /* of a fragment */
	ELEMENT_NO_SYNC,    /* the decoder has no place in the trace: at the start, and after a loss */
};

enum exception_kind {
	EXCEPTION_OTHER,
	EXCEPTION_SYSTEM_CALL,
	EXCEPTION_SYNCHRONOUS,
	EXCEPTION_ASYNCHRONOUS,
};

struct element {
	enum element_type type;
	uint8_t trace_id;
	uint64_t offset; /* in the file */

	uint64_t start, end; /* RANGE; the end is exclusive */
	uint32_t instructions;
	enum branch_kind branch;
	bool taken;
	bool thumb;
	uint8_t last_size;        /* of the last instruction; zero stands for 4 */
	bool resumes_system_call; /* the first range after an exception return, just past an SVC */

	enum exception_kind exception; /* EXCEPTION, whose `end` is the address to return to */

	/* The context in force, on every element. */
	int exception_level; /* -1 until known */
	bool secure;         /* in the Secure or the Root state */
	bool has_context_id, has_vmid;
	uint32_t context_id, vmid;

	uint64_t value;      /* the timestamp, cycle count or exception number; SYNC: the bytes skipped */
	const char *message; /* ERROR; valid during the call */
};

enum packet_kind {
	PACKET_OTHER,
	PACKET_UNSYNCED, /* bytes passed over in search of an A-sync */
	PACKET_ASYNC,
	PACKET_TRACE_INFO, /* or I-sync */
	PACKET_TRACE_ON,
	PACKET_ATOM,
	PACKET_ADDRESS, /* with or without a context */
	PACKET_CONTEXT,
	PACKET_EXCEPTION,
	PACKET_TIMESTAMP,
	PACKET_CYCLE_COUNT,
	PACKET_SPECULATION,
	PACKET_OVERFLOW,
	PACKET_INCOMPLETE, /* cut by the end of the fragment */
	PACKET_BAD,
	PACKET_KINDS,
};

const char *packet_kind_name(enum packet_kind kind);

struct etm_packet {
	enum packet_kind kind;
	uint64_t offset; /* in the file */
	const uint8_t *bytes;
	uint32_t size;
	const char *text;
	/* Of ETMv4 and ETE: what is in force after the packet. */
	uint64_t address;
	uint32_t context_id, vmid;
};

/* Totals over all that a decoder was given. */
struct etm_counts {
	uint64_t bytes;          /* under the tracer's ID */
	uint64_t unsynced_bytes; /* those skipped before an A-sync */
	uint64_t packets[PACKET_KINDS];
};

struct etm_client {
	/* Copies up to `size` bytes of the program at `address`; returns how many. NULL: packets only. */
	uint32_t (*read_code)(void *context, uint64_t address, uint8_t *bytes, uint32_t size);
	void (*element)(void *context, const struct element *element);
	void *context;
	/* Optional, and slow. */
	void (*packet)(void *context, const struct etm_packet *packet);
	/* Leaves out the checks with which OpenCSD 1.5.4 and later stop at a program that does not fit. */
	bool trust_program;
	/* read_code always gives the same bytes for an address, so ranges may be cached. Needs trust_program.
	 */
	bool code_is_fixed;
	/* Ignores the commits in cycle count packets, as OpenCSD does, and so loses the end of such trace. */
	bool counts_as_perf;
};

/* Decodes one tracer's share of fragment after fragment, on the calling thread. */
struct etm_decoder;

struct etm_decoder *etm_decoder_open(const struct tracer *tracer, bool formatted,
				     const struct etm_client *client, struct error *error);
void etm_decode(struct etm_decoder *decoder, const struct fragment *fragment);
void etm_decoder_close(struct etm_decoder *decoder);
const struct etm_counts *etm_decoder_counts(const struct etm_decoder *decoder);

/* The packet that OpenCSD is working on in this thread. False if there is none. Safe in a signal handler. */
bool etm_current_packet(uint8_t *trace_id, uint64_t *offset);

/* A frame boundary of a formatted fragment, or any byte of a raw one. */
struct fragment_place {
	uint64_t position;
	uint8_t trace_id; /* in force there */
};

/* etm_decode() in steps, for part of a fragment. */
void etm_decode_from(struct etm_decoder *decoder, const struct fragment *fragment,
		     struct fragment_place place);
void etm_decode_until(struct etm_decoder *decoder, uint64_t position);
void etm_decode_end(struct etm_decoder *decoder);

#define TRACE_IDS 128
#define FIRST_RESERVED_ID 0x70

/* Adds a formatted fragment's payload bytes to their trace IDs. Bytes before the first ID count as ID 0. */
void etm_count_ids(const struct fragment *fragment, uint64_t bytes[TRACE_IDS]);
/* The same for the bytes that come before the end of the first ETMv4 or ETE A-sync under an `expected` ID. */
void etm_count_ids_before_sync(const struct fragment *fragment, const bool expected[TRACE_IDS],
			       uint64_t bytes[TRACE_IDS]);
