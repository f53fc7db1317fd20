// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/check/pattern.h"

#include "harness/check/recording.h"
#include "harness/decode/frames.h"

#define WORD_BYTES 4
/* Over so many bytes, every bit of healthy trace takes both values: addresses, atoms and headers differ. */
#define LEAST_BYTES 512
/* In a frame these say that an ID follows, and are seldom set. */
#define ID_FLAG_BITS 0x00010001

/* The bits seen set and seen clear, for each byte of a 32-bit bus. */
struct tally {
	uint32_t set, clear;
	uint64_t bytes;
};

static void add_byte(struct tally *tally, uint64_t position, uint8_t byte)
{
	unsigned shift = 8 * (position % WORD_BYTES);

	tally->set |= (uint32_t)byte << shift;
	tally->clear |= (uint32_t)(uint8_t)~byte << shift;
	tally->bytes++;
}

/* The one bit that never changed, or -1. */
static int stuck_bit(const struct tally *tally)
{
	uint32_t stuck = ~(tally->set & tally->clear);

	return tally->bytes >= LEAST_BYTES && __builtin_popcount(stuck) == 1 ? __builtin_ctz(stuck) : -1;
}

static struct tally tally_stored(const struct fragment *fragment)
{
	struct tally tally = { 0 };

	for (uint64_t i = 0; i < fragment->size; i++)
		if (fragment->formatted || fragment->bytes[i] != TRBE_PADDING)
			add_byte(&tally, i, fragment->bytes[i]);
	return tally;
}

static struct tally tally_source(const struct fragment *fragment, uint8_t wanted)
{
	struct tally tally = { 0 };
	struct frame frame;
	uint8_t id = 0;

	for (uint64_t at = 0; at + FRAME_SIZE <= fragment->size; at += FRAME_SIZE) {
		frame_unpack(fragment->bytes + at, &id, &frame);
		for (unsigned i = 0; i < frame.count; i++)
			if (frame.ids[i] == wanted)
				add_byte(&tally, tally.bytes, frame.bytes[i]);
	}
	return tally;
}

void describe_damage(const struct capture *capture, struct outcome *outcome)
{
	const struct fragment *largest = NULL;

	vec_for(fragment, &capture->fragments)
		if (!largest || fragment->size > largest->size)
			largest = fragment;
	if (!largest)
		return;

	struct tally stored = tally_stored(largest);

	if (stored.bytes >= LEAST_BYTES && !(stored.set & stored.clear)) {
		outcome_detail(outcome, "pattern: every 32-bit word in the sink reads 0x%08x", stored.set);
		return;
	}
	if (largest->formatted)
		stored.set |= ID_FLAG_BITS;

	int bit = stuck_bit(&stored);

	if (bit >= 0) {
		outcome_detail(outcome, "pattern: bit %d of every 32-bit word in the sink is stuck at %u",
			       bit, stored.set >> bit & 1);
		return;
	}
	for (size_t i = 0; largest->formatted && i < capture->tracers.count && bit < 0; i++) {
		struct tally sent = tally_source(largest, capture->tracers.items[i].trace_id);

		/* Where the bus's words begin does not show in the trace, so only the bit within its byte is
		 * known. */
		bit = stuck_bit(&sent);
		if (bit >= 0)
			outcome_detail(
				outcome,
				"pattern: bit %d of every fourth byte from the source is stuck at %u, which "
				"points to a data line before the formatter",
				bit % 8, sent.set >> bit & 1);
	}
}

static bool ends_in_zeros(const struct fragment *fragment, uint64_t count)
{
	for (uint64_t at = count < fragment->size ? fragment->size - count : 0; at < fragment->size; at++)
		if (fragment->bytes[at])
			return false;
	return count && fragment->size;
}

size_t first_unwritten_fragment(const struct capture *capture)
{
	autofree uint64_t *size_before = xcalloc(MAX_CPUS, sizeof(*size_before));

	vec_for(fragment, &capture->fragments) {
		if (fragment->cpu < 0 || fragment->cpu >= MAX_CPUS || !fragment->size)
			continue;
		if (ends_in_zeros(fragment, size_before[fragment->cpu]))
			return fragment - capture->fragments.items;
		size_before[fragment->cpu] = fragment->size;
	}
	return 0;
}
