// SPDX-License-Identifier: GPL-2.0-or-later
#include <opencsd/c_api/opencsd_c_api.h>

#include "tests/model/rig.h"

struct reader {
	struct outcome *outcome;
	struct step now;
	uint64_t time;
};

static ocsd_datapath_resp_t on_element(const void *context, ocsd_trc_index_t index, uint8_t id,
				       const ocsd_generic_trace_elem *element)
{
	struct reader *reader = (struct reader *)context;
	struct outcome *outcome = reader->outcome;

	switch (element->elem_type) {
	case OCSD_GEN_TRC_ELEM_INSTR_RANGE:
		for (reader->now.address = element->st_addr; reader->now.address < element->en_addr;
		     reader->now.address += INSTRUCTION_BYTES)
			vec_push(&outcome->decoded, reader->now);
		break;
	case OCSD_GEN_TRC_ELEM_PE_CONTEXT:
		reader->now.level = element->context.exception_level;
		reader->now.context_id = element->context.ctxt_id_valid ? element->context.context_id : 0;
		break;
	case OCSD_GEN_TRC_ELEM_NO_SYNC:
		outcome->overflows += element->unsync_eot_info == UNSYNC_OVERFLOW;
		outcome->errors += element->unsync_eot_info == UNSYNC_BAD_PACKET;
		break;
	case OCSD_GEN_TRC_ELEM_TIMESTAMP:
		outcome->timestamps += element->timestamp > reader->time;
		outcome->backward_timestamps += element->timestamp < reader->time;
		reader->time = element->timestamp;
		break;
	case OCSD_GEN_TRC_ELEM_CYCLE_COUNT:
		outcome->cycle_counts++;
		outcome->cycles += element->cycle_count;
		break;
	default:
		break;
	}
	return OCSD_RESP_CONT;
}

static char kind_of(const ocsd_etmv4_i_pkt *packet)
{
	switch ((int)packet->type) {
	case ETM4_PKT_I_ASYNC:
		return 'S';
	case ETM4_PKT_I_TRACE_INFO:
		return 'I';
	case ETM4_PKT_I_TRACE_ON:
		return 'O';
	case ETM4_PKT_I_EXCEPT:
		return packet->exception_info.addr_interp == 2 ? 'T' : 'X';
	case ETM4_PKT_I_EXCEPT_RTN:
		return 'R';
	case ETM4_PKT_I_CTXT:
		return 'c';
	case ETM4_PKT_I_ADDR_CTXT_L_32IS0 ... ETM4_PKT_I_ADDR_CTXT_L_64IS1:
		return 'C';
	case ETM4_PKT_I_ADDR_MATCH ... ETM4_PKT_I_ADDR_L_64IS1:
		return 'a';
	case ETM4_PKT_I_ATOM_F6 ... ETM4_PKT_I_ATOM_F3:
		return 'b';
	default:
		return '-';
	}
}

static void on_packet(const void *context, ocsd_datapath_op_t operation, ocsd_trc_index_t index,
		      const void *packet, uint32_t size, const uint8_t *bytes)
{
	struct outcome *outcome = (struct outcome *)context;

	if (operation != OCSD_OP_DATA || !size)
		return;
	outcome->headers[bytes[0]]++;
	if (outcome->packets + 1 < sizeof(outcome->kinds))
		outcome->kinds[outcome->packets++] = kind_of(packet);
}

/* The reads are rationed, since damaged trace can send the decoder on a walk through all memory. */
static uint32_t read_code(const void *context, ocsd_vaddr_t address, ocsd_mem_space_acc_t space,
			  uint32_t size, uint8_t *bytes)
{
	unsigned *reads_left = (unsigned *)context;

	if (!*reads_left)
		return 0;
	--*reads_left;
	size = MIN(size, 64);
	for (uint32_t i = 0; i < size; i += INSTRUCTION_BYTES)
		memcpy(bytes + i, &(uint32_t){ rig_opcode(address + i) }, INSTRUCTION_BYTES);
	return size;
}

void rig_decode(unsigned cpu, const GByteArray *trace, bool formatted, struct outcome *outcome)
{
	const struct device *tracer = (struct device *)tracer_of_cpu(cpu);
	struct reader reader = { .outcome = outcome };
	unsigned reads_left = 4 * trace->len;
#define COMMON_CONFIG                                                                                        \
	.reg_idr0 = REGISTER(tracer, TRCIDR0), .reg_idr1 = REGISTER(tracer, TRCIDR1),                        \
	.reg_idr2 = REGISTER(tracer, TRCIDR2), .reg_idr8 = REGISTER(tracer, TRCIDR8),                        \
	.reg_configr = REGISTER(tracer, TRCCONFIGR), .reg_traceidr = REGISTER(tracer, TRCTRACEIDR),          \
	.core_prof = profile_CortexA
	const ocsd_etmv4_cfg etm = { COMMON_CONFIG, .arch_ver = ARCH_V8 };
	const ocsd_ete_cfg ete = { COMMON_CONFIG, .arch_ver = ARCH_AA64,
				   .reg_devarch = REGISTER(tracer, DEVICE_ARCHITECTURE) };
	dcd_tree_handle_t tree = ocsd_create_dcd_tree(
		formatted ? OCSD_TRC_SRC_FRAME_FORMATTED : OCSD_TRC_SRC_SINGLE, OCSD_DFRMTR_FRAME_MEM_ALIGN);
	unsigned char id;
	uint32_t used;

	CHECK(!ocsd_dt_create_decoder(tree, cpu == ETE ? OCSD_BUILTIN_DCD_ETE : OCSD_BUILTIN_DCD_ETMV4I,
				      OCSD_CREATE_FLG_FULL_DECODER, cpu == ETE ? (void *)&ete : (void *)&etm,
				      &id));
	/* OpenCSD 1.3.3 cannot show C callers the packets of an ETE. */
	CHECK(cpu == ETE ||
	      !ocsd_dt_attach_packet_callback(tree, id, OCSD_C_API_CB_PKT_MON, on_packet, outcome));
	CHECK(!ocsd_dt_set_gen_elem_outfn(tree, on_element, &reader));
	CHECK(!ocsd_dt_add_callback_mem_acc(tree, 0, UINT64_MAX, OCSD_MEM_SPACE_ANY, read_code, &reads_left));
	if (trace->len)
		outcome->errors += ocsd_dt_process_data(tree, OCSD_OP_DATA, 0, trace->len, trace->data,
							&used) != OCSD_RESP_CONT;
	outcome->bytes = trace->len;
	outcome->first_id = formatted && trace->len ? trace->data[0] >> 1 : 0;
	ocsd_destroy_dcd_tree(tree);
}

struct outcome *rig_trace(unsigned cpu, const char *sink, uint64_t seed, unsigned blocks)
{
	static struct outcome outcome;
	const struct device *tracer = (struct device *)tracer_of_cpu(cpu);
	path all = { 0 };

	vec_free(&outcome.executed);
	vec_free(&outcome.decoded);
	outcome = (struct outcome){ 0 };
	rig_open(cpu, sink);
	rig_start(cpu);
	rig_execute(cpu, seed, blocks, &all);
	rig_stop(cpu);

	g_autoptr(GByteArray) trace = rig_close(cpu, sink, &outcome.wrapped);

	rig_decode(cpu, trace, !g_str_equal(sink, TRBE), &outcome);
	vec_for(step, &all) {
		if (!(REGISTER(tracer, TRCCONFIGR) & CONFIG_CONTEXT_ID))
			step->context_id = 0;
		if (!(REGISTER(tracer, TRCVICTLR) & EXCLUDE_USER << step->level))
			vec_push(&outcome.executed, *step);
	}
	vec_free(&all);
	return &outcome;
}

bool rig_same_steps(const struct step *first, const struct step *second, size_t count)
{
	return count > 0 && memcmp(first, second, count * sizeof(*first)) == 0;
}

bool rig_is_exact(const struct outcome *outcome)
{
	return !outcome->errors && !outcome->overflows && outcome->decoded.count == outcome->executed.count &&
	       rig_same_steps(outcome->decoded.items, outcome->executed.items, outcome->decoded.count);
}

/* OpenCSD 1.3.3 leaks its callback objects. */
const char *__lsan_default_suppressions(void);
const char *__lsan_default_suppressions(void)
{
	return "leak:libopencsd";
}

const char *__lsan_default_options(void);
const char *__lsan_default_options(void)
{
	return "print_suppressions=0";
}
