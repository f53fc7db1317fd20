// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * OpenCSD's C interface shows each packet to a monitor before the decoder gets it, and a monitor that writes
 * to the packet changes what is decoded. That is enough for most trace.
 *
 * Speculation and the return stack need packets held back and added. A second tree, the relay, then does the
 * decoding, set up for a trace unit that has neither. It gets committed packets only, and the address of
 * every return. Each packet rides on a dummy one, which the relay's monitor overwrites. The cache of ranges
 * needs the relay too.
 */
#include "harness/decode/etm/quirks.h"

#include <stdio.h>
#include <sys/param.h>

#include "harness/decode/etm/protocols.h"

#define TRCCONFIGR_RS (1 << 12)
#define TRCIDR0_TSMARK (1 << 23)
#define TRCIDR0_COMMOPT (1 << 29)
#define TRCIDR0_COMMTRANS (1 << 30)
/* An exception packet's E1:E0, where its address is also the target of the branch before it. */
#define ADDRESS_IS_TARGET 2

/* No program has so many instructions without a branch. A damaged source address can claim billions. */
#define RANGE_LIMIT (1 << 20)
/* OpenCSD keeps all packets until the next P0 element, so damage could make it hold a whole capture. */
#define WAITING_LIMIT 65536

#ifdef __SANITIZE_ADDRESS__
/* OpenCSD 1.3.3 leaks a few small objects for each tree and each bad packet. It is the only C++ here. */
const char *__lsan_default_suppressions(void), *__lsan_default_options(void);

const char *__lsan_default_suppressions(void)
{
	return "leak:operator new";
}

const char *__lsan_default_options(void)
{
	return "print_suppressions=0";
}
#endif

#define COMPLAIN(quirks, ...) snprintf((quirks)->complaint, sizeof((quirks)->complaint), __VA_ARGS__)

static bool must_hold_packets(const struct tracer *tracer)
{
	return tracer->idr8 || tracer->config & TRCCONFIGR_RS;
}

bool quirks_need_relay(const struct quirks *quirks)
{
	return !protocol_is_32_bit(quirks->tracer->protocol) &&
	       (must_hold_packets(quirks->tracer) || quirks->code_is_fixed);
}

static void overwrite_dummy(const void *context, const ocsd_datapath_op_t operation,
			    const ocsd_trc_index_t index, const void *packet, const uint32_t size,
			    const uint8_t *bytes)
{
	if (operation == OCSD_OP_DATA)
		*(ocsd_etmv4_i_pkt *)packet = *((const struct quirks *)context)->relayed;
}

void quirks_operate(struct quirks *quirks, ocsd_datapath_op_t operation, ocsd_trc_index_t index)
{
	if (quirks->cache)
		range_cache_lose_place(quirks->cache);
	if (quirks->relay)
		ocsd_dt_process_data(quirks->relay, operation, index, 0, NULL, NULL);
	quirks->relay_in_sync &= operation != OCSD_OP_RESET;
}

static bool send_on_dummy(void *context, const ocsd_etmv4_i_pkt *packet, ocsd_trc_index_t index)
{
	static const uint8_t async[] = { [11] = 0x80 }, trace_on[] = { ETM4_PKT_I_TRACE_ON };
	struct quirks *quirks = context;
	bool in_sync = quirks->relay_in_sync;
	uint32_t used;

	quirks->relayed = packet;
	quirks->relay_in_sync = true;
	if (OCSD_DATA_RESP_IS_FATAL(ocsd_dt_process_data(quirks->relay, OCSD_OP_DATA, index,
							 in_sync ? sizeof(trace_on) : sizeof(async),
							 in_sync ? trace_on : async, &used))) {
		quirks_operate(quirks, OCSD_OP_RESET, index);
		COMPLAIN(quirks, CANNOT_FOLLOW);
	}
	return quirks->relay_in_sync;
}

static void relay(struct quirks *quirks, const ocsd_etmv4_i_pkt *packet, ocsd_trc_index_t index)
{
	if (quirks->cache)
		range_cache_take_packet(quirks->cache, packet, index);
	else if (quirks->relay)
		send_on_dummy(quirks, packet, index);
}

ocsd_err_t quirks_open_relay(struct quirks *quirks, int flags, FnTraceElemIn receive, const void *receiver)
{
	struct tracer plain = *quirks->tracer;

	plain.idr8 = 0;
	plain.config &= ~TRCCONFIGR_RS;
	quirks->holds_packets = must_hold_packets(quirks->tracer);
	if (quirks->code_is_fixed) {
		quirks->cache = range_cache_create(
			(struct range_cache_ends){ send_on_dummy, quirks, receive, receiver });
		receive = range_cache_take_element;
		receiver = quirks->cache;
	}
	return protocol_open_tree(&quirks->relay, &plain, flags, overwrite_dummy, quirks)
		       ?: ocsd_dt_set_gen_elem_outfn(quirks->relay, receive, receiver);
}

void quirks_close(struct quirks *quirks)
{
	if (quirks->relay)
		ocsd_destroy_dcd_tree(quirks->relay);
	range_cache_free(quirks->cache);
	vec_free(&quirks->speculation.held);
}

/*
 * Quirk "return stack". Where a return goes to the address on top of the trace unit's return stack, no
 * address is sent. OpenCSD keeps such a stack too, but:
 * - empties it at a Trace Info, although atoms that need it may come before the address that follows;
 * - pops it for an exception that brings the branch's target itself;
 * - does not pop it for a source address;
 * - follows a stale pointer, and crashes, when an exception finds it empty.
 */
static void push_return(struct return_stack *stack, uint64_t address, bool thumb)
{
	stack->top = (stack->top + 1) % RETURN_STACK_DEPTH;
	stack->entries[stack->top].address = address;
	stack->entries[stack->top].thumb = thumb;
	if (stack->depth < RETURN_STACK_DEPTH)
		stack->depth++;
	else if (stack->expiring)
		stack->expiring--;
}

static void relay_return_address(struct quirks *quirks, ocsd_trc_index_t index)
{
	struct return_stack *stack = &quirks->returns;

	if (!stack->depth) {
		COMPLAIN(quirks, "an indirect branch has no address, and the return stack is empty");
		return;
	}
	relay(quirks,
	      &(ocsd_etmv4_i_pkt){ .type = ETM4_PKT_I_ADDR_L_64IS0,
				   .v_addr.val = stack->entries[stack->top].address,
				   .v_addr_ISA = stack->entries[stack->top].thumb },
	      index);
	stack->top = (stack->top + RETURN_STACK_DEPTH - 1) % RETURN_STACK_DEPTH;
	stack->depth--;
	stack->expiring = MIN(stack->expiring, stack->depth);
}

static void follow_return_stack(struct quirks *quirks, const ocsd_etmv4_i_pkt *packet, enum packet_role role,
				ocsd_trc_index_t index)
{
	struct return_stack *stack = &quirks->returns;
	bool is_exception = packet->type == ETM4_PKT_I_EXCEPT;

	stack->watches_range = false;
	if (packet->type == ETM4_PKT_I_TRACE_INFO) {
		stack->expiring = stack->depth;
	} else if (packet->type == ETM4_PKT_I_TRACE_ON) {
		stack->depth = stack->expiring = stack->lacks_target = 0;
	} else if (role == ROLE_TARGET_ADDRESS ||
		   (is_exception && packet->exception_info.addr_interp == ADDRESS_IS_TARGET)) {
		stack->depth -= stack->expiring;
		stack->expiring = stack->lacks_target = 0;
	} else if (role == ROLE_ATOM || role == ROLE_OTHER_P0) {
		if (stack->lacks_target)
			relay_return_address(quirks, index);
		stack->lacks_target = false;
		stack->watches_range = !is_exception && packet->type != ETM4_PKT_I_Q;
	}
}

bool quirks_admit_range(struct quirks *quirks, const ocsd_generic_trace_elem *range)
{
	struct return_stack *stack = &quirks->returns;

	if (stack->watches_range && range->last_instr_exec) {
		if (range->last_i_subtype == OCSD_S_INSTR_BR_LINK)
			push_return(stack, range->en_addr, range->isa == ocsd_isa_thumb2);
		stack->lacks_target = range->last_i_type == OCSD_INSTR_BR_INDIRECT;
	}
	return range->num_instr_range <= RANGE_LIMIT;
}

/*
 * Quirk "no place yet". Trace that is entered at a periodic Trace Info can have P0 elements before its first
 * address and context. OpenCSD passes over atoms there, but follows an exception or a source address from
 * wherever it last was, and so invents instructions.
 */
static void await_place(struct quirks *quirks, ocsd_etmv4_i_pkt *packet, enum packet_role role)
{
	quirks->has_context |= packet->context.updated;
	quirks->has_address |= role == ROLE_TARGET_ADDRESS;
	if (role != ROLE_ATOM && role != ROLE_OTHER_P0)
		return;
	quirks->has_address = false;
	if (packet->type == ETM4_PKT_I_EXCEPT)
		packet->exception_info.addr_interp = ADDRESS_IS_TARGET;
	else
		packet->type = ETM4_PKT_I_IGNORE;
}

/* The last steps of a packet that can no longer be cancelled. */
static inline void take_committed(struct quirks *quirks, ocsd_etmv4_i_pkt *packet, enum packet_role role,
				  ocsd_trc_index_t index)
{
	if (!quirks->has_address || !quirks->has_context)
		await_place(quirks, packet, role);
	quirks->since_p0 = role == ROLE_ATOM || role == ROLE_OTHER_P0 ? 0 : quirks->since_p0 + 1;
	if (quirks->since_p0 > WAITING_LIMIT)
		COMPLAIN(quirks, "more than %d packets in a row trace no instruction", WAITING_LIMIT);
	if (!quirks->holds_packets)
		return;
	if (quirks->tracer->config & TRCCONFIGR_RS)
		follow_return_stack(quirks, packet, role, index);
	if (!*quirks->complaint && packet->type != ETM4_PKT_I_TRACE_INFO)
		relay(quirks, packet, index);
}

/*
 * Quirk "speculation". OpenCSD ignores the commits in cycle count packets, and its parser takes the wrong bit
 * for format 2's flag. It counts commits wrongly if elements were open when it synchronised. A cancel or a
 * mispredict that reaches too far makes it stall or run off its stack. So speculation is resolved here.
 */
static uint32_t commits_in(const struct quirks *quirks, const ocsd_etmv4_i_pkt *packet, const uint8_t *bytes)
{
	const struct tracer *tracer = quirks->tracer;

	if (packet->type == ETM4_PKT_I_COMMIT)
		return packet->commit_elements;
	if (packet->type < ETM4_PKT_I_CCNT_F2 || packet->type > ETM4_PKT_I_CCNT_F3 || !tracer->idr8 ||
	    tracer->idr0 & TRCIDR0_COMMOPT || quirks->counts_as_perf)
		return 0;
	if (packet->type == ETM4_PKT_I_CCNT_F2)
		return (bytes[1] >> 4) + (bytes[0] & 1 ? tracer->idr8 - 15 : 1);
	return packet->commit_elements;
}

static void hold(struct quirks *quirks, const ocsd_etmv4_i_pkt *packet, enum packet_role role,
		 ocsd_trc_index_t index)
{
	struct held_packet held = { role, index, *packet };

	/* A newer OpenCSD would act on a cycle count's commits again. */
	held.packet.commit_elements = 0;
	for (unsigned i = 0; i < (role == ROLE_ATOM ? packet->atom.num : 1); i++) {
		if (role == ROLE_ATOM) {
			held.packet.type = ETM4_PKT_I_ATOM_F1;
			held.packet.atom = (ocsd_pkt_atom){ packet->atom.En_bits >> i & 1, 1 };
		}
		if (!speculation_hold(&quirks->speculation, &held))
			COMPLAIN(quirks, "more packets are uncommitted than any trace unit leaves open");
	}
}

static void release(struct quirks *quirks)
{
	/* The return stack has to see where each atom led before the next one goes. */
	bool joins_atoms = !(quirks->tracer->config & TRCCONFIGR_RS);

	for (struct held_packet *held;
	     !*quirks->complaint && (held = speculation_release(&quirks->speculation, joins_atoms));)
		take_committed(quirks, &held->packet, held->role, held->index);
}

static void resolve(struct quirks *quirks, const ocsd_etmv4_i_pkt *packet, uint32_t commits)
{
	struct speculation *speculation = &quirks->speculation;
	bool corrects = packet->type >= ETM4_PKT_I_CANCEL_F1 && packet->type <= ETM4_PKT_I_CANCEL_F3;
	uint32_t cancels = corrects ? packet->cancel_elements : 0;

	/* Past TRCIDR8.MAXSPEC, the oldest elements commit themselves. */
	if (speculation->open > quirks->tracer->idr8)
		speculation_commit(speculation, speculation->open - quirks->tracer->idr8);
	if (MAX(commits, cancels) > speculation->open) {
		COMPLAIN(quirks, "a %s of %u elements overran the %u that were open",
			 commits ? "commit" : "cancel", MAX(commits, cancels), speculation->open);
		return;
	}
	speculation_commit(speculation, commits);
	speculation_cancel(speculation, cancels);
	if (corrects && packet->type != ETM4_PKT_I_CANCEL_F1 && !speculation_mispredict(speculation))
		COMPLAIN(quirks, "a mispredict has no open atom to correct");
	release(quirks);
}

static enum packet_role role_of(const struct quirks *quirks, const ocsd_etmv4_i_pkt *packet)
{
	switch ((int)packet->type) {
	case ETM4_PKT_I_ATOM_F6 ... ETM4_PKT_I_ATOM_F3:
	case ETM4_PKT_I_CANCEL_F1 ... ETM4_PKT_I_CANCEL_F3:
		return ROLE_ATOM; /* of which a cancel brings from none to two */
	case ETM4_PKT_I_ADDR_CTXT_L_32IS0 ... ETM4_PKT_I_ADDR_CTXT_L_64IS1:
	case ETM4_PKT_I_ADDR_MATCH ... ETM4_PKT_I_ADDR_L_64IS1:
		return quirks->awaits_exception_address ? ROLE_EXCEPTION_ADDRESS : ROLE_TARGET_ADDRESS;
	case ETM4_PKT_I_EXCEPT:
	case ETM4_PKT_I_Q:
	case ETE_PKT_I_SRC_ADDR_MATCH ... ETE_PKT_I_SRC_ADDR_L_64IS1:
		return ROLE_OTHER_P0;
	case ETE_PKT_I_TRANS_ST:
		return quirks->tracer->idr0 & TRCIDR0_COMMTRANS ? ROLE_FOLLOWER : ROLE_OTHER_P0;
	case ETM4_PKT_I_TRACE_INFO:
	case ETM4_PKT_I_TIMESTAMP:
	case ETM4_PKT_I_CCNT_F2 ... ETM4_PKT_I_CCNT_F3:
	case ETM4_PKT_I_EVENT:
	case ETE_PKT_I_TS_MARKER:
		return ROLE_LASTING;
	case ETM4_PKT_I_ASYNC:
	case ETM4_PKT_I_IGNORE:
	case ETM4_PKT_I_COMMIT:
	case ETM4_PKT_I_INCOMPLETE_EOT:
		return ROLE_NONE;
	default:
		return ROLE_FOLLOWER;
	}
}

/*
 * Quirk "discard". A Discard packet cancels all that is open, and the trace may go on with a Trace On.
 * OpenCSD passes over everything up to the next A-sync. So it gets a Trace On in place of the Discard.
 */
static void discard(struct quirks *quirks, ocsd_etmv4_i_pkt *packet)
{
	speculation_cancel(&quirks->speculation, quirks->speculation.open);
	release(quirks);
	packet->type = ETM4_PKT_I_TRACE_ON;
	quirks->has_address = false;
}

/* Quirk "exception without an address": OpenCSD takes whatever follows for one, even the end of its stack. */
static void await_exception_address(struct quirks *quirks, const ocsd_etmv4_i_pkt *packet,
				    enum packet_role role)
{
	if (!quirks->awaits_exception_address)
		quirks->awaits_exception_address =
			packet->type == ETM4_PKT_I_EXCEPT ||
			(packet->type == ETM4_PKT_I_Q && !packet->Q_pkt.addr_present);
	else if (role == ROLE_EXCEPTION_ADDRESS)
		quirks->awaits_exception_address = false;
	else if (packet->type != ETM4_PKT_I_INCOMPLETE_EOT)
		COMPLAIN(quirks, "an exception or Q packet lacks its address");
}

const char *quirks_admit(struct quirks *quirks, ocsd_etmv4_i_pkt *packet, ocsd_trc_index_t index,
			 const uint8_t *bytes)
{
	enum packet_role role = role_of(quirks, packet);
	bool speculates = packet->type >= ETM4_PKT_I_COMMIT && packet->type <= ETM4_PKT_I_CANCEL_F3;

	*quirks->complaint = '\0';
	await_exception_address(quirks, packet, role);
	if (packet->type == ETM4_PKT_I_DISCARD)
		discard(quirks, packet);
	if (!*quirks->complaint && (quirks->holds_packets || speculates)) {
		if (role != ROLE_NONE)
			hold(quirks, packet, role, index);
		else if (!speculates)
			relay(quirks, packet, index);
		if (!quirks->awaits_exception_address)
			resolve(quirks, packet, commits_in(quirks, packet, bytes));
	} else if (role != ROLE_NONE) {
		take_committed(quirks, packet, role, index);
	}
	if (!quirks->holds_packets && !*quirks->complaint)
		relay(quirks, packet, index);
	if (!*quirks->complaint)
		return NULL;
	packet->type = ETM4_PKT_I_BAD_SEQUENCE;
	relay(quirks, packet, index);
	return quirks->complaint;
}

void quirks_pass(struct quirks *quirks, ocsd_etmv4_i_pkt *packet, ocsd_trc_index_t index)
{
	if (packet->type == ETM4_PKT_I_TRACE_INFO) {
		speculation_start(&quirks->speculation, MIN(packet->curr_spec_depth, quirks->tracer->idr8));
		packet->curr_spec_depth = 0;
		quirks->returns = (struct return_stack){ 0 };
		quirks->awaits_exception_address = quirks->has_address = quirks->has_context = false;
		quirks->since_p0 = 0;
	}
	relay(quirks, packet, index);
}

void quirks_mend_parsing(struct quirks *quirks, ocsd_etmv4_i_pkt *packet)
{
	/* Quirk "upper address bits": a 32-bit address clears them, unless the last context was AArch64. */
	if (packet->type == ETM4_PKT_I_ADDR_L_64IS0 || packet->type == ETE_PKT_I_SRC_ADDR_L_64IS0)
		packet->pkt_valid.bits.context_valid = packet->context.SF = 1;
	/* Quirk "timestamp marker": ETMv4.6 has this packet too, and OpenCSD 1.3.3 knows it only in ETE. */
	if (packet->type == ETM4_PKT_I_RESERVED && packet->err_hdr_val == ETE_PKT_I_TS_MARKER &&
	    quirks->tracer->idr0 & TRCIDR0_TSMARK)
		packet->type = ETE_PKT_I_TS_MARKER;
	quirks->saw_context_id |= packet->context.updated_c;
	quirks->saw_vmid |= packet->context.updated_v;
}

/* Quirk "stale context": OpenCSD keeps the context ID and the VMID of the fragment before over a reset. */
void quirks_begin_fragment(struct quirks *quirks)
{
	quirks->saw_context_id = quirks->saw_vmid = protocol_is_32_bit(quirks->tracer->protocol);
}

ocsd_pe_context quirks_mend_context(const struct quirks *quirks, ocsd_pe_context context)
{
	context.ctxt_id_valid &= quirks->saw_context_id;
	context.vmid_valid &= quirks->saw_vmid;
	return context;
}
