// SPDX-License-Identifier: GPL-2.0-or-later
/* What the three parts of a decoder share: etm.c feeds OpenCSD, and packets.c and elements.c hear from it. */
#pragma once

#include <pthread.h>

#include "harness/capture/reader.h"
#include "harness/decode/etm/etm.h"
#include "harness/decode/etm/protocols.h"
#include "harness/decode/etm/quirks.h"

#ifdef OCSD_OPFLG_N_UNCOND_DIR_BR_CHK
#define PROGRAM_CHECKS                                                                                       \
	(OCSD_OPFLG_N_UNCOND_DIR_BR_CHK | OCSD_OPFLG_CHK_RANGE_CONTINUE | ETM4_OPFLG_PKTDEC_AA64_OPCODE_CHK)
#else
#define PROGRAM_CHECKS 0
#endif

/* Trees decode side by side, but OpenCSD's list of them and its text buffers are unguarded globals. */
extern pthread_mutex_t opencsd_lock;

struct etm_decoder {
	struct tracer tracer;
	struct etm_client client;
	bool formatted;
	dcd_tree_handle_t tree;
	struct etm_counts counts;

	const struct fragment *fragment;
	struct fragment_place place;
	enum {
		AWAITING_ASYNC,
		AWAITING_TRACE_INFO,
		SYNCHRONISED,
	} sync;
	enum packet_kind last_packet;
	ocsd_trc_index_t packet_index;
	uint64_t skipped; /* bytes, since it was last synchronised */
	struct quirks quirks;
	bool loss_explained;
	bool after_exception_return;
	struct element range; /* the last one, and the context in force */
	ocsd_isa last_isa;
};

static inline uint64_t decoder_file_offset(const struct etm_decoder *decoder, ocsd_trc_index_t index)
{
	uint64_t position = decoder->place.position;

	position += (int32_t)(index - (uint32_t)position);
	return fragment_file_offset(decoder->fragment, MIN(position, decoder->fragment->size));
}

/* OpenCSD's callbacks. Each packet is seen here before OpenCSD's decoder makes elements of it. */
void decoder_on_packet(const void *context, ocsd_datapath_op_t operation, ocsd_trc_index_t index,
		       const void *packet, uint32_t size, const uint8_t *bytes);
ocsd_datapath_resp_t decoder_on_element(const void *context, ocsd_trc_index_t index, uint8_t channel,
					const ocsd_generic_trace_elem *from);

void decoder_deliver_value(struct etm_decoder *decoder, enum element_type type, ocsd_trc_index_t index,
			   uint64_t value);
/* One error for each loss of synchronisation: what follows a bad packet is noise. */
void decoder_deliver_error(struct etm_decoder *decoder, ocsd_trc_index_t index, const char *message);
/* The same, and names the kind of the last packet. */
void decoder_deliver_out_of_place(struct etm_decoder *decoder, ocsd_trc_index_t index, const char *complaint);
