// SPDX-License-Identifier: GPL-2.0-or-later
/* Counts and lists packets, and follows whether the stream is synchronised. */
#include <stdio.h>

#include "base/inner_loop.h"
#include "harness/decode/etm/decoder_state.h"

static OUT_OF_LINE void list_packet(struct etm_decoder *decoder, struct etm_packet packet, const void *from)
{
	char text[512];

	pthread_mutex_lock(&opencsd_lock);
	protocol_describe_packet(decoder->tracer.protocol, from, text, sizeof(text));
	pthread_mutex_unlock(&opencsd_lock);
	packet.text = text;
	if (!protocol_is_32_bit(decoder->tracer.protocol)) {
		const ocsd_etmv4_i_pkt *etmv4 = from;

		packet.address = etmv4->v_addr.val;
		packet.context_id = etmv4->context.ctxtID;
		packet.vmid = etmv4->context.VMID;
	}
	decoder->client.packet(decoder->client.context, &packet);
}

static void seek_sync(struct etm_decoder *decoder, ocsd_trc_index_t index, enum packet_kind kind,
		      uint32_t size)
{
	if (kind == PACKET_ASYNC) {
		decoder->sync = AWAITING_TRACE_INFO;
	} else if (kind == PACKET_TRACE_INFO && decoder->sync == AWAITING_TRACE_INFO) {
		decoder_deliver_value(decoder, ELEMENT_SYNC, index, decoder->skipped);
		decoder->sync = SYNCHRONISED;
		decoder->skipped = 0;
		decoder->loss_explained = false;
	} else if (decoder->sync == AWAITING_ASYNC) {
		decoder->skipped += size;
		decoder->counts.unsynced_bytes += size;
	}
}

/* Returns whether the decoder is synchronised both before the packet and after it. */
static bool follow_sync(struct etm_decoder *decoder, ocsd_trc_index_t index, enum packet_kind kind,
			const uint8_t *bytes, uint32_t size)
{
	if (decoder->sync != SYNCHRONISED) {
		seek_sync(decoder, index, kind, size);
		return false;
	}
	if (kind == PACKET_OVERFLOW) {
		decoder->sync = AWAITING_ASYNC;
		decoder_deliver_value(decoder, ELEMENT_OVERFLOW, index, 0);
	} else if (kind == PACKET_BAD) {
		char message[64];

		snprintf(message, sizeof(message), "a bad packet with the header 0x%02x",
			 size ? bytes[0] : 0);
		decoder->sync = AWAITING_ASYNC;
		decoder_deliver_error(decoder, index, message);
	}
	return decoder->sync == SYNCHRONISED;
}

INNER_LOOP void decoder_on_packet(const void *context, const ocsd_datapath_op_t operation,
				  const ocsd_trc_index_t index, const void *packet, const uint32_t size,
				  const uint8_t *bytes)
{
	struct etm_decoder *decoder = (struct etm_decoder *)context;

	if (operation != OCSD_OP_DATA)
		return;

	bool has_quirks = !protocol_is_32_bit(decoder->tracer.protocol);

	if (has_quirks)
		quirks_mend_parsing(&decoder->quirks, (ocsd_etmv4_i_pkt *)packet);

	enum packet_kind kind = protocol_packet_kind(decoder->tracer.protocol, packet);
	/* OpenCSD hands over skipped bytes a few at a time; perf lists them as one packet. */
	bool is_new = kind != PACKET_UNSYNCED || decoder->last_packet != kind;

	decoder->counts.packets[kind] += is_new;
	decoder->last_packet = kind;
	decoder->packet_index = index;
	if (decoder->client.packet && is_new)
		list_packet(decoder,
			    (struct etm_packet){ .kind = kind,
						 .offset = decoder_file_offset(decoder, index),
						 .bytes = bytes,
						 .size = size },
			    packet);

	bool in_sync = follow_sync(decoder, index, kind, bytes, size);

	if (!has_quirks || !decoder->client.read_code)
		return;
	if (!in_sync) {
		quirks_pass(&decoder->quirks, (ocsd_etmv4_i_pkt *)packet, index);
		return;
	}

	const char *complaint = quirks_admit(&decoder->quirks, (ocsd_etmv4_i_pkt *)packet, index, bytes);

	if (complaint) {
		decoder->sync = AWAITING_ASYNC;
		decoder_deliver_error(decoder, index, complaint);
	}
}
