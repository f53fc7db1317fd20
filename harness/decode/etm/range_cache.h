// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * OpenCSD reads and decodes every instruction again each time that it runs, which is most of the cost of a
 * test. Where the code cannot change, the same atom at the same address always gives the same range. So this
 * cache stands before the relay of quirks.c, and repeats what OpenCSD answered the first time. It decodes no
 * instruction itself, and keeps back only atoms and plain addresses in AArch64.
 */
#pragma once

#include "harness/decode/etm/protocols.h"

struct range_cache_ends {
	/* Gives OpenCSD's decoder a packet. False if that lost it its place. */
	bool (*send)(void *sender, const ocsd_etmv4_i_pkt *packet, ocsd_trc_index_t index);
	void *sender;
	/* Gets the elements that it would get without the cache. */
	FnTraceElemIn receive;
	const void *receiver;
};

struct range_cache *range_cache_create(struct range_cache_ends ends);
void range_cache_free(struct range_cache *cache);
/* Takes each packet that is meant for the decoder, which must be set up without speculation or return stack.
 */
void range_cache_take_packet(struct range_cache *cache, const ocsd_etmv4_i_pkt *packet,
			     ocsd_trc_index_t index);
/* The decoder's callback for elements, with the cache as its context. */
ocsd_datapath_resp_t range_cache_take_element(const void *context, ocsd_trc_index_t index, uint8_t channel,
					      const ocsd_generic_trace_elem *element);
/* Goes with each OCSD_OP_RESET or OCSD_OP_EOT that the decoder gets. */
void range_cache_lose_place(struct range_cache *cache);
