// SPDX-License-Identifier: GPL-2.0-or-later
/* Turns OpenCSD's elements into ours, and hands them to the client. */
#include <stdio.h>

#include "base/inner_loop.h"
#include "harness/decode/etm/decoder_state.h"

static struct element new_element(const struct etm_decoder *decoder, enum element_type type,
				  ocsd_trc_index_t index)
{
	return (struct element){
		.type = type,
		.trace_id = decoder->range.trace_id,
		.offset = decoder_file_offset(decoder, index),
		.exception_level = decoder->range.exception_level,
		.secure = decoder->range.secure,
		.has_context_id = decoder->range.has_context_id,
		.has_vmid = decoder->range.has_vmid,
		.context_id = decoder->range.context_id,
		.vmid = decoder->range.vmid,
	};
}

static void deliver(struct etm_decoder *decoder, const struct element *element)
{
	decoder->client.element(decoder->client.context, element);
}

void decoder_deliver_value(struct etm_decoder *decoder, enum element_type type, ocsd_trc_index_t index,
			   uint64_t value)
{
	struct element element = new_element(decoder, type, index);

	element.value = value;
	deliver(decoder, &element);
}

void decoder_deliver_error(struct etm_decoder *decoder, ocsd_trc_index_t index, const char *message)
{
	struct element element = new_element(decoder, ELEMENT_ERROR, index);

	element.message = message;
	if (!decoder->loss_explained)
		deliver(decoder, &element);
	decoder->loss_explained = true;
}

void decoder_deliver_out_of_place(struct etm_decoder *decoder, ocsd_trc_index_t index, const char *complaint)
{
	char message[128];

	snprintf(message, sizeof(message), "%s, at a packet of the kind '%s'", complaint,
		 packet_kind_name(decoder->last_packet));
	decoder_deliver_error(decoder, index, message);
}

static bool follows_svc(const struct etm_decoder *decoder, ocsd_isa isa, uint64_t address)
{
	unsigned size = isa == ocsd_isa_thumb2 ? 2 : 4;
	uint8_t bytes[4] = { 0 };

	decoder->client.read_code(decoder->client.context, address - size, bytes, size);
	return opcode_is_svc(isa, load(bytes, 4));
}

static void on_range(struct etm_decoder *decoder, ocsd_trc_index_t index, const ocsd_generic_trace_elem *from)
{
	struct element *range = &decoder->range;

	if (!quirks_admit_range(&decoder->quirks, from)) {
		decoder_deliver_out_of_place(
			decoder, index, "OpenCSD went on without a branch for longer than any program does");
		return;
	}
	range->offset = decoder_file_offset(decoder, index);
	range->start = from->st_addr;
	range->end = from->en_addr;
	range->instructions = from->num_instr_range;
	range->branch = branch_kind_of(from);
	range->taken = (range->branch != BRANCH_NONE) & from->last_instr_exec;
	range->thumb = from->isa == ocsd_isa_thumb2;
	range->last_size = from->last_instr_sz;
	range->resumes_system_call =
		decoder->after_exception_return && follows_svc(decoder, from->isa, from->st_addr);
	decoder->after_exception_return = false;
	decoder->last_isa = from->isa;
	deliver(decoder, range);
	if (from->has_cc)
		decoder_deliver_value(decoder, ELEMENT_CYCLES, index, from->cycle_count);
}

static void on_exception(struct etm_decoder *decoder, ocsd_trc_index_t index,
			 const ocsd_generic_trace_elem *from)
{
	struct element element = new_element(decoder, ELEMENT_EXCEPTION, index);

	element.value = from->exception_number;
	element.end = from->excep_ret_addr ? from->en_addr : 0;
	element.exception = protocol_exception_kind(decoder->tracer.protocol, from->exception_number);
	if (element.exception == EXCEPTION_SYSTEM_CALL && !protocol_is_32_bit(decoder->tracer.protocol) &&
	    !follows_svc(decoder, decoder->last_isa, decoder->range.end))
		element.exception = EXCEPTION_SYNCHRONOUS;
	decoder->after_exception_return = false;
	deliver(decoder, &element);
}

static void on_context(struct etm_decoder *decoder, ocsd_trc_index_t index, ocsd_pe_context context)
{
	struct element *range = &decoder->range;

	if (context.el_valid)
		range->exception_level = context.exception_level;
	range->secure = context.security_level == ocsd_sec_secure || context.security_level == ocsd_sec_root;
	if (context.ctxt_id_valid) {
		range->has_context_id = true;
		range->context_id = context.context_id;
	}
	if (context.vmid_valid) {
		range->has_vmid = true;
		range->vmid = context.vmid;
	}
	decoder_deliver_value(decoder, ELEMENT_CONTEXT, index, 0);
}

static void on_no_sync(struct etm_decoder *decoder, ocsd_trc_index_t index, unsync_info_t reason)
{
	if (reason == UNSYNC_BAD_PACKET)
		decoder_deliver_out_of_place(decoder, index, "OpenCSD found the sequence of packets invalid");
#if PROGRAM_CHECKS
	if (reason == UNSYNC_BAD_IMAGE)
		decoder_deliver_error(decoder, index, "the trace does not fit the program image");
#endif
	/* OpenCSD tells only on seeing the next packet, which may be the A-sync that it needs. */
	if (decoder->sync == SYNCHRONISED)
		decoder->sync = decoder->last_packet == PACKET_ASYNC ? AWAITING_TRACE_INFO : AWAITING_ASYNC;
	decoder->after_exception_return = false;
	decoder_deliver_value(decoder, ELEMENT_NO_SYNC, index, 0);
}

INNER_LOOP ocsd_datapath_resp_t decoder_on_element(const void *context, const ocsd_trc_index_t index,
						   const uint8_t channel, const ocsd_generic_trace_elem *from)
{
	struct etm_decoder *decoder = (struct etm_decoder *)context;
	struct element element;

	switch (from->elem_type) {
	case OCSD_GEN_TRC_ELEM_INSTR_RANGE:
		on_range(decoder, index, from);
		break;
	case OCSD_GEN_TRC_ELEM_NO_SYNC:
		on_no_sync(decoder, index, from->unsync_eot_info);
		break;
	case OCSD_GEN_TRC_ELEM_TRACE_ON:
		if (from->trace_on_reason == TRACE_ON_OVERFLOW &&
		    protocol_is_32_bit(decoder->tracer.protocol))
			decoder_deliver_value(decoder, ELEMENT_OVERFLOW, index, 0);
		decoder->after_exception_return = false;
		decoder_deliver_value(decoder, ELEMENT_TRACE_ON, index, 0);
		break;
	case OCSD_GEN_TRC_ELEM_PE_CONTEXT:
		on_context(decoder, index, quirks_mend_context(&decoder->quirks, from->context));
		break;
	case OCSD_GEN_TRC_ELEM_I_RANGE_NOPATH:
	case OCSD_GEN_TRC_ELEM_ADDR_NACC:
		element = new_element(decoder, ELEMENT_UNREADABLE, index);
		element.start = from->st_addr;
		deliver(decoder, &element);
		break;
	case OCSD_GEN_TRC_ELEM_EXCEPTION:
		on_exception(decoder, index, from);
		break;
	case OCSD_GEN_TRC_ELEM_EXCEPTION_RET:
		decoder->after_exception_return = true;
		decoder_deliver_value(decoder, ELEMENT_EXCEPTION_RETURN, index, 0);
		break;
	case OCSD_GEN_TRC_ELEM_TIMESTAMP:
		decoder_deliver_value(decoder, ELEMENT_TIMESTAMP, index, from->timestamp);
		break;
	case OCSD_GEN_TRC_ELEM_CYCLE_COUNT:
		decoder_deliver_value(decoder, ELEMENT_CYCLES, index, from->cycle_count);
		break;
	default:
		break;
	}
	return OCSD_RESP_CONT;
}
