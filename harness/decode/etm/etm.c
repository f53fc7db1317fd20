// SPDX-License-Identifier: GPL-2.0-or-later
/* Builds OpenCSD's tree for one tracer, and feeds it that tracer's bytes. */
#include "harness/decode/etm/etm.h"

#include "harness/decode/etm/decoder_state.h"
#include "harness/decode/frames.h"

/* OpenCSD's sizes and indices have 32 bits. */
#define FEED_LIMIT (1 << 20)

pthread_mutex_t opencsd_lock = PTHREAD_MUTEX_INITIALIZER;

static _Thread_local const struct etm_decoder *volatile running;

static uint32_t on_read(const void *context, const ocsd_vaddr_t address, const ocsd_mem_space_acc_t space,
			const uint32_t size, uint8_t *bytes)
{
	const struct etm_decoder *decoder = context;

	return decoder->client.read_code(decoder->client.context, address, bytes, size);
}

/* The tree takes one unformatted stream: unpacking frames here lets a decoder start in mid-fragment. */
static ocsd_err_t build_tree(struct etm_decoder *decoder)
{
	bool follows_code = decoder->client.read_code;
	bool relays = follows_code && quirks_need_relay(&decoder->quirks);
	int decoding = OCSD_CREATE_FLG_FULL_DECODER | !decoder->client.trust_program * PROGRAM_CHECKS;
	ocsd_err_t failure;

	ocsd_def_errlog_init(OCSD_ERR_SEV_NONE, 0);
	failure = protocol_open_tree(&decoder->tree, &decoder->tracer,
				     follows_code && !relays ? decoding : OCSD_CREATE_FLG_PACKET_PROC,
				     decoder_on_packet, decoder);
	if (failure || !follows_code)
		return failure;
	failure = relays ? quirks_open_relay(&decoder->quirks, decoding, decoder_on_element, decoder)
			 : ocsd_dt_set_gen_elem_outfn(decoder->tree, decoder_on_element, decoder);
	return failure
		       ?: ocsd_dt_add_callback_mem_acc(relays ? decoder->quirks.relay : decoder->tree, 0,
						       UINT64_MAX, OCSD_MEM_SPACE_ANY, on_read, decoder);
}

struct etm_decoder *etm_decoder_open(const struct tracer *tracer, bool formatted,
				     const struct etm_client *client, struct error *error)
{
	struct etm_decoder *decoder = xcalloc(1, sizeof(*decoder));
	char reason[256];

	*decoder = (struct etm_decoder){ .tracer = *tracer, .client = *client, .formatted = formatted };
	decoder->quirks.tracer = &decoder->tracer;
	decoder->quirks.counts_as_perf = client->counts_as_perf;
	decoder->quirks.code_is_fixed = client->code_is_fixed;
	pthread_mutex_lock(&opencsd_lock);

	ocsd_err_t failure = build_tree(decoder);

	if (failure)
		ocsd_err_str(failure, reason, sizeof(reason));
	pthread_mutex_unlock(&opencsd_lock);
	if (!failure)
		return decoder;
	error_set(error, "OpenCSD cannot decode CPU %d's %s with the configuration %#x: %s", tracer->cpu,
		  protocol_name(tracer->protocol), tracer->config, reason);
	etm_decoder_close(decoder);
	return NULL;
}

void etm_decoder_close(struct etm_decoder *decoder)
{
	if (!decoder)
		return;
	pthread_mutex_lock(&opencsd_lock);
	if (decoder->tree)
		ocsd_destroy_dcd_tree(decoder->tree);
	quirks_close(&decoder->quirks);
	pthread_mutex_unlock(&opencsd_lock);
	free(decoder);
}

const struct etm_counts *etm_decoder_counts(const struct etm_decoder *decoder)
{
	return &decoder->counts;
}

bool etm_current_packet(uint8_t *trace_id, uint64_t *offset)
{
	const struct etm_decoder *decoder = running;

	if (decoder) {
		*trace_id = decoder->tracer.trace_id;
		*offset = decoder_file_offset(decoder, decoder->packet_index);
	}
	return decoder;
}

/* Returns how many bytes OpenCSD has had. */
static uint32_t process(struct etm_decoder *decoder, ocsd_datapath_op_t operation, ocsd_trc_index_t index,
			const uint8_t *bytes, uint32_t size)
{
	uint32_t used = 0;

	running = decoder;
	if (OCSD_DATA_RESP_IS_FATAL(
		    ocsd_dt_process_data(decoder->tree, operation, index, size, bytes, &used))) {
		operation = OCSD_OP_RESET;
		ocsd_dt_process_data(decoder->tree, operation, 0, 0, NULL, NULL);
		decoder_deliver_out_of_place(decoder, index + used, CANNOT_FOLLOW);
		decoder->sync = AWAITING_ASYNC;
	}
	if (operation != OCSD_OP_DATA)
		quirks_operate(&decoder->quirks, operation, index);
	running = NULL;
	return used;
}

static void reset(struct etm_decoder *decoder)
{
	process(decoder, OCSD_OP_RESET, decoder->place.position, NULL, 0);
	decoder->sync = AWAITING_ASYNC;
	decoder->last_packet = PACKET_OTHER;
}

static void feed(struct etm_decoder *decoder, const uint8_t *bytes, uint32_t size)
{
	decoder->counts.bytes += size;
	for (uint32_t done = 0; done < size;)
		done += process(decoder, OCSD_OP_DATA, decoder->place.position + done, bytes + done,
				size - done)
				?: 1;
}

static void feed_frame(struct etm_decoder *decoder, const uint8_t *packed)
{
	struct frame frame;
	unsigned count = 0;

	if (decoder->place.trace_id != decoder->tracer.trace_id && !frame_changes_id(packed))
		return;
	if (frame_is_barrier(packed))
		reset(decoder);
	frame_unpack(packed, &decoder->place.trace_id, &frame);
	for (unsigned i = 0; i < frame.count; i++)
		if (frame.ids[i] == decoder->tracer.trace_id)
			frame.bytes[count++] = frame.bytes[i];
	feed(decoder, frame.bytes, count);
}

void etm_decode_from(struct etm_decoder *decoder, const struct fragment *fragment,
		     struct fragment_place place)
{
	decoder->fragment = fragment;
	decoder->place = place;
	decoder->range = (struct element){ .type = ELEMENT_RANGE,
					   .trace_id = decoder->tracer.trace_id,
					   .exception_level = -1 };
	decoder->skipped = 0;
	quirks_begin_fragment(&decoder->quirks);
	decoder->loss_explained = false;
	reset(decoder);
}

void etm_decode_until(struct etm_decoder *decoder, uint64_t position)
{
	const uint8_t *bytes = decoder->fragment->bytes;
	uint64_t *at = &decoder->place.position;

	while (decoder->formatted && *at + FRAME_SIZE <= position) {
		feed_frame(decoder, bytes + *at);
		*at += FRAME_SIZE;
	}
	while (!decoder->formatted && *at < position) {
		uint32_t size = MIN(position - *at, FEED_LIMIT);

		feed(decoder, bytes + *at, size);
		*at += size;
	}
}

void etm_decode_end(struct etm_decoder *decoder)
{
	process(decoder, OCSD_OP_EOT, decoder->place.position, NULL, 0);
	decoder_deliver_value(decoder, ELEMENT_END, decoder->place.position, 0);
}

void etm_decode(struct etm_decoder *decoder, const struct fragment *fragment)
{
	etm_decode_from(decoder, fragment, (struct fragment_place){ 0 });
	etm_decode_until(decoder, fragment->size);
	etm_decode_end(decoder);
}
