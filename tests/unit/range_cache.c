// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/file.h"
#include "base/random.h"
#include "harness/decode/etm/etm.h"
#include "tests/captures/random_trace.h"
#include "tests/unit/unit.h"

#define SEEDS 100
#define STEPS 40
#define IMAGE_LIMIT (1 << 20)

typedef VEC(struct element) element_list;

/* Copies of the workload follow each other. The tests run in the top folder. */
static uint32_t read_code(void *context, uint64_t address, uint8_t *bytes, uint32_t size)
{
	static char *image;
	static size_t length;
	uint64_t offset = (address - WORKLOAD_BASE) % WORKLOAD_SPAN;
	struct error error;

	image = image ?: file_read("build/workload", IMAGE_LIMIT, &length, &error);
	CHECK(image);
	if (offset >= length)
		return 0;
	size = size < length - offset ? size : length - offset;
	memcpy(bytes, image + offset, size);
	return size;
}

static void collect(void *context, const struct element *element)
{
	vec_push((element_list *)context, *element);
}

static element_list decode(const struct random_trace *trace, bool caches)
{
	element_list elements = { 0 };
	struct etm_client client = { read_code, collect, &elements, .trust_program = true,
				     .code_is_fixed = caches };
	struct error error;
	struct etm_decoder *decoder = etm_decoder_open(&trace->tracer, trace->formatted, &client, &error);

	vec_for(bytes, &trace->fragments)
		etm_decode(decoder, &(struct fragment){ .bytes = bytes->items,
							.size = bytes->count,
							.formatted = trace->formatted });
	etm_decoder_close(decoder);
	return elements;
}

/* A path through many copies has more ranges than the cache has room for at first. */
static struct random_trace draw(uint64_t seed, unsigned copies)
{
	block_list path = { 0 };
	struct predictor predictor;
	struct block block;

	predictor_start(&predictor,
			&(struct workload){
				.seed = seed, .steps = STEPS, .bursts = 2, .pace = seed % 32 == 0 ? 3 : 0 });
	for (uint64_t shift = 0; predictor_next(&predictor, &block);) {
		block.start += shift;
		if (block.branch == BRANCH_INDIRECT)
			shift = (shift + WORKLOAD_SPAN) % ((uint64_t)copies * WORKLOAD_SPAN);
		block.next += shift;
		vec_push(&path, block);
	}

	struct random_trace trace =
		random_trace_draw(seed, &path, (struct trace_loss){ seed % 3 ? 0 : 20, seed % 2 });

	vec_free(&path);
	return trace;
}

static bool are_alike(const struct element *a, const struct element *b)
{
	return a->type == b->type && a->offset == b->offset && a->start == b->start && a->end == b->end &&
	       a->instructions == b->instructions && a->branch == b->branch && a->taken == b->taken &&
	       a->thumb == b->thumb && a->last_size == b->last_size &&
	       a->resumes_system_call == b->resumes_system_call && a->exception == b->exception &&
	       a->exception_level == b->exception_level && a->context_id == b->context_id &&
	       a->value == b->value;
}

/* Returns how many ranges there are. It frees the trace. */
static size_t check_cache_changes_nothing(struct random_trace *trace, uint64_t seed)
{
	element_list plain = decode(trace, false), cached = decode(trace, true);
	size_t same = 0, ranges = 0;

	while (same < plain.count && same < cached.count &&
	       are_alike(&plain.items[same], &cached.items[same]))
		ranges += plain.items[same++].type == ELEMENT_RANGE;
	if (same != plain.count || same != cached.count)
		unit_fail(__FILE__, __LINE__, "seed %d: of %zu and %zu elements, only %zu are alike",
			  (int)seed, plain.count, cached.count, same);
	vec_free(&plain);
	vec_free(&cached);
	random_trace_free(trace);
	return ranges;
}

TEST(the_cache_changes_no_element_of_legal_trace)
{
	size_t ranges = 0;

	for (uint64_t seed = 1; seed <= SEEDS; seed++) {
		struct random_trace trace = draw(seed, seed % 4 ? 1 : 32);

		ranges += check_cache_changes_nothing(&trace, seed);
	}
	CHECK(ranges > (size_t)SEEDS * STEPS * DECISIONS_PER_STEP);
}

TEST(the_cache_changes_no_element_of_damaged_trace)
{
	for (uint64_t seed = 1; seed <= SEEDS; seed++) {
		struct random_trace trace = draw(seed, 1);
		uint64_t random = seed;

		vec_for(bytes, &trace.fragments)
			for (size_t flips = bytes->count ? 1 + seed % 4 : 0; flips; flips--)
				bytes->items[random_below(&random, bytes->count)] ^=
					1 << random_below(&random, 8);
		check_cache_changes_nothing(&trace, seed);
	}
}
