// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Stands between OpenCSD's ETMv4 and ETE packet parser and its decoder, which misreads some legal trace and
 * crashes on some damaged trace. quirks.c names and explains each quirk.
 */
#pragma once

#include "harness/decode/etm/etm.h"
#include "harness/decode/etm/range_cache.h"
#include "harness/decode/etm/speculation.h"

#define RETURN_STACK_DEPTH 16 /* a trace unit has at most 15 entries */
#define CANNOT_FOLLOW "OpenCSD cannot follow the trace here"

struct return_stack {
	struct {
		uint64_t address;
		bool thumb;
	} entries[RETURN_STACK_DEPTH];
	unsigned top, depth;
	unsigned expiring;  /* the oldest entries, from before a Trace Info whose address is still to come */
	bool lacks_target;  /* the last P0 element was an indirect branch, and no address has followed */
	bool watches_range; /* the next range ends in the branch of an atom or a source address */
};

struct quirks {
	/* From the caller, who leaves the rest zero. */
	const struct tracer *tracer;
	bool counts_as_perf, code_is_fixed; /* as in struct etm_client */

	dcd_tree_handle_t relay; /* NULL if the parser feeds the decoder of its own tree */
	const ocsd_etmv4_i_pkt *relayed;
	bool relay_in_sync;
	bool holds_packets; /* until they are committed; not if the relay is there only for the cache */
	struct range_cache *cache; /* may be NULL */

	struct speculation speculation;
	struct return_stack returns;
	bool awaits_exception_address;
	bool has_address, has_context;
	bool saw_context_id, saw_vmid;
	unsigned since_p0; /* packets */
	char complaint[96];
};

/* Whether the decoder needs a tree apart from the parser's, which quirks_open_relay() then makes. */
bool quirks_need_relay(const struct quirks *quirks);
ocsd_err_t quirks_open_relay(struct quirks *quirks, int flags, FnTraceElemIn receive, const void *receiver);
void quirks_close(struct quirks *quirks);

/* Goes with each OCSD_OP_RESET or OCSD_OP_EOT that the parser gets. */
void quirks_operate(struct quirks *quirks, ocsd_datapath_op_t operation, ocsd_trc_index_t index);
void quirks_begin_fragment(struct quirks *quirks);

/* These take each packet as it leaves the parser. They may change it, as the decoder has not had it yet. */
void quirks_mend_parsing(struct quirks *quirks, ocsd_etmv4_i_pkt *packet);
/* For a packet that arrives out of synchronisation, or that ends it. */
void quirks_pass(struct quirks *quirks, ocsd_etmv4_i_pkt *packet, ocsd_trc_index_t index);
/* For any other. Returns NULL, or what is wrong with the packet, which has then ended synchronisation. */
const char *quirks_admit(struct quirks *quirks, ocsd_etmv4_i_pkt *packet, ocsd_trc_index_t index,
			 const uint8_t *bytes);

/* These take what leaves the decoder. False if the range is nonsense. */
bool quirks_admit_range(struct quirks *quirks, const ocsd_generic_trace_elem *range);
ocsd_pe_context quirks_mend_context(const struct quirks *quirks, ocsd_pe_context context);
