// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/decode/etm/range_cache.h"

#include "base/alloc.h"
#include "base/inner_loop.h"

/* Powers of two. The workload fits the first size, and a trace of the kernel the second. */
#define FEWEST_ENTRIES 1024
#define MOST_ENTRIES 32768
#define A64_SIZE 4

/* What one atom gave. */
struct entry {
	uint64_t start;
	uint64_t next;         /* where the next atom went on without an address; zero until that was seen */
	uint32_t instructions; /* zero in an entry that is free */
	uint8_t type, subtype;
	bool conditional, taken;
};

struct range_cache {
	struct range_cache_ends ends;

	/* The entry of the last atom, if only addresses have come since. The decoder then holds nothing back.
	 */
	struct entry *last;
	bool last_was_kept; /* from the decoder, which is therefore behind */
	bool has_address;   /* the newest of those addresses, which was kept too */
	uint64_t address;

	/* Of what the decoder has answered. */
	ocsd_generic_trace_elem range;
	unsigned answers;
	bool ended_with_range, is_muted;

	struct entry *entries;
	size_t entry_count, evictions;
};

struct range_cache *range_cache_create(struct range_cache_ends ends)
{
	struct range_cache *cache = xcalloc(1, sizeof(*cache));

	cache->ends = ends;
	cache->entry_count = FEWEST_ENTRIES;
	cache->entries = xcalloc(cache->entry_count, sizeof(*cache->entries));
	return cache;
}

void range_cache_free(struct range_cache *cache)
{
	if (cache)
		free(cache->entries);
	free(cache);
}

void range_cache_lose_place(struct range_cache *cache)
{
	cache->last = NULL;
	cache->last_was_kept = cache->has_address = false;
}

ocsd_datapath_resp_t range_cache_take_element(const void *context, const ocsd_trc_index_t index,
					      const uint8_t channel, const ocsd_generic_trace_elem *element)
{
	struct range_cache *cache = (struct range_cache *)context;

	if (cache->is_muted)
		return OCSD_RESP_CONT;
	cache->answers++;
	cache->ended_with_range =
		element->elem_type == OCSD_GEN_TRC_ELEM_INSTR_RANGE && element->isa == ocsd_isa_aarch64;
	if (cache->ended_with_range)
		cache->range = *element;
	return cache->ends.receive(cache->ends.receiver, index, channel, element);
}

static struct entry *entry_for(struct range_cache *cache, uint64_t start, bool taken)
{
	return &cache->entries[((start / A64_SIZE ^ start >> 12) * 2 + taken) & (cache->entry_count - 1)];
}

/* Pointers to entries are void afterwards. */
static void grow_if_crowded(struct range_cache *cache)
{
	if (cache->evictions < FEWEST_ENTRIES / 4 || cache->entry_count == MOST_ENTRIES)
		return;
	free(cache->entries);
	cache->entry_count = MOST_ENTRIES;
	cache->entries = xcalloc(cache->entry_count, sizeof(*cache->entries));
}

static bool send_atom(struct range_cache *cache, bool taken, ocsd_trc_index_t index)
{
	return cache->ends.send(cache->ends.sender,
				&(ocsd_etmv4_i_pkt){ .type = ETM4_PKT_I_ATOM_F1, .atom = { taken, 1 } },
				index);
}

static void send_address(struct range_cache *cache, uint64_t address, ocsd_trc_index_t index)
{
	cache->ends.send(cache->ends.sender,
			 &(ocsd_etmv4_i_pkt){ .type = ETM4_PKT_I_ADDR_L_64IS0, .v_addr.val = address },
			 index);
}

/* Going through the last range once more leaves the decoder as it would be had it seen every packet. */
static OUT_OF_LINE void catch_up(struct range_cache *cache, ocsd_trc_index_t index)
{
	if (cache->last && cache->last_was_kept) {
		const struct entry last = *cache->last;

		cache->is_muted = true;
		send_address(cache, last.start, index);
		send_atom(cache, last.taken, index);
		cache->is_muted = false;
	}
	if (cache->has_address)
		send_address(cache, cache->address, index);
	range_cache_lose_place(cache);
}

static OUT_OF_LINE bool ask_decoder(struct range_cache *cache, bool taken, ocsd_trc_index_t index)
{
	const ocsd_generic_trace_elem *range = &cache->range;
	struct entry *before = cache->has_address ? NULL : cache->last;

	catch_up(cache, index);
	cache->answers = 0;
	if (!send_atom(cache, taken, index))
		return false;
	if (!cache->answers || !cache->ended_with_range)
		return true;
	if (before && cache->answers == 1)
		before->next = range->st_addr;
	grow_if_crowded(cache);
	cache->last = entry_for(cache, range->st_addr, taken);
	if (cache->last->instructions && cache->last->start == range->st_addr)
		return true;
	cache->evictions += cache->last->instructions != 0;
	*cache->last = (struct entry){ .start = range->st_addr,
				       .instructions = range->num_instr_range,
				       .type = range->last_i_type,
				       .subtype = range->last_i_subtype,
				       .conditional = range->last_instr_cond,
				       .taken = taken };
	return true;
}

static void repeat_answer(struct range_cache *cache, struct entry *entry, ocsd_trc_index_t index)
{
	ocsd_generic_trace_elem *range = &cache->range;

	range->st_addr = entry->start;
	range->en_addr = entry->start + (uint64_t)A64_SIZE * entry->instructions;
	range->num_instr_range = entry->instructions;
	range->last_i_type = entry->type;
	range->last_i_subtype = entry->subtype;
	range->last_instr_cond = entry->conditional;
	range->last_instr_exec = entry->taken;
	cache->last = entry;
	cache->last_was_kept = true;
	cache->has_address = false;
	cache->ends.receive(cache->ends.receiver, index, 0, range);
}

static void take_atoms(struct range_cache *cache, ocsd_pkt_atom atoms, ocsd_trc_index_t index)
{
	for (; atoms.num; atoms.num--, atoms.En_bits >>= 1) {
		bool taken = atoms.En_bits & 1;
		uint64_t start = cache->has_address ? cache->address : cache->last ? cache->last->next : 0;
		struct entry *entry = entry_for(cache, start, taken);

		if (start && entry->start == start && entry->instructions)
			repeat_answer(cache, entry, index);
		else if (!ask_decoder(cache, taken, index))
			return;
	}
}

void range_cache_take_packet(struct range_cache *cache, const ocsd_etmv4_i_pkt *packet,
			     ocsd_trc_index_t index)
{
	bool is_address = packet->type >= ETM4_PKT_I_ADDR_MATCH && packet->type <= ETM4_PKT_I_ADDR_L_64IS1;

	if (packet->type >= ETM4_PKT_I_ATOM_F6 && packet->type <= ETM4_PKT_I_ATOM_F3) {
		take_atoms(cache, packet->atom, index);
	} else if (is_address && cache->last && !packet->v_addr_ISA) {
		cache->has_address = true;
		cache->address = packet->v_addr.val;
	} else {
		catch_up(cache, index);
		cache->ends.send(cache->ends.sender, packet, index);
	}
}
