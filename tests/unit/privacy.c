// SPDX-License-Identifier: GPL-2.0-or-later
/* What the console may have of a run: masked text, and the reduced copy of a failure's evidence. */
#include "base/masking.h"
#include "base/random.h"
#include "harness/check/recording.h"
#include "harness/check/verdict.h"
#include "harness/decode/frames.h"
#include "harness/run/conclude.h"
#include "harness/run/console_copy.h"
#include "harness/test/evidence_folder.h"
#include "results/embed.h"
#include "tests/unit/unit.h"

#define SAVED "fixtures/saved-runs/format-1/"
#define HEALTHY SAVED "route.cpu0.220d0000-etf"
/* Its vectors lay at 0xffffd1cc44c10800. These are the random bytes, as an address packet has them. */
#define SECRET "\xc1\x44\xcc\xd1"
#define EXCEPTION_AT 1986
#define SEEDS 60

static struct error error;

TEST(addresses_registers_and_dumps_are_masked)
{
	static const char *const rows[][2] = {
		{ "first at 0xffffd1cc44c10c84 (file offset 0x7c9)",
		  "first at 0x?????????????c84 (file offset 0x7c9)" },
		{ "expected 0x5a5a01394 next, seen 0xaaaad2f41230",
		  "expected 0x5a5a01394 next, seen 0x?????????230" },
		{ "x29: ffff80008003bc40 x28: 0000000000000008 x27: 0000000041234000",
		  "x29: ???????????????? x28: 0000000000000008 x27: ????????????????" },
		{ "[<ffffd1cc44c10c84>] tmc_enable+0x1c/0x90", "[<???????????????\?>] tmc_enable+0x1c/0x90" },
		{ "Code: 91000400 d503201f f9400261 aa1303e0 (d4210000)",
		  "Code: ???????? ???????? ???????? ???????? (???????\?)" },
		{ "Object: 6b 6b 84 0c c1 44 cc d1 ff ff", "Object: ?? ?? ?? ?? ?? ?? ?? ?? ?? ??" },
		{ "x0 : ffffffffffffffea" },
		{ "./workload 6671004502050798 256 1 0" },
		{ "coresight-tmc 100002010000.etf: route.cpu1.220d0000-etf, fixed by 0123456789ab" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		autofree char *masked = text_masked(rows[i][0]);

		CHECK_TEXT(masked, rows[i][1] ?: rows[i][0]);
	}
}

TEST(neither_results_nor_tap_nor_embedded_lines_quote_a_kernel_address)
{
	json_auto_t *result = json_pack("{s:s, s:s, s:s, s:[s]}", "name", "a", "verdict", "fail", "message",
					"at 0xffffd1cc44c10c84", "kernel_log", "lr : ffffd1cc44c10c84");
	json_auto_t *run = json_pack("{s:i, s:[O]}", "format", 1, "results", result);
	autofree char *log = NULL, *path = xasprintf("%s/" RESULTS_FILE, unit_scratch());
	size_t size;
	FILE *out = open_memstream(&log, &size);
	struct embedder *embedder = embed_begin(out, run, unit_scratch(), 0);

	tap_result(out, 1, result);
	embed_result(embedder, 0, result);
	embed_close(embedder);
	fclose(out);
	CHECK(run_save(run, unit_scratch(), &error));

	autofree char *saved = file_read(path, 1 << 20, NULL, &error);

	CHECK(file_replace(path, log, size, &error));

	json_auto_t *logged = run_load(path, &error);
	autofree char *embedded = json_dumps(logged, 0);
	const char *texts[] = { log, saved, embedded };

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++) {
		CHECK_CONTAINS(texts[i], "at 0x?????????????c84");
		CHECK(!strstr(texts[i], "d1cc44"));
	}
}

/* Any three of its bytes in a row, under whichever trace IDs. */
static bool holds_secret(const char *folder)
{
	struct capture *capture = capture_open(folder, &error);
	VEC(uint8_t) bytes = { 0 };
	struct frame frame;

	CHECK(capture);
	vec_for(fragment, &capture->fragments) {
		for (uint64_t at = 0; at + FRAME_SIZE <= fragment->size; at += FRAME_SIZE) {
			frame_unpack(fragment->bytes + at, &(uint8_t){ 0 }, &frame);
			for (unsigned i = 0; i < frame.count; i++)
				vec_push(&bytes, frame.bytes[i]);
		}
	}
	CHECK(bytes.items);

	bool holds = memmem(bytes.items, bytes.count, SECRET, 3) ||
		     memmem(bytes.items, bytes.count, &SECRET[1], 3);

	vec_free(&bytes);
	capture_close(capture);
	return holds;
}

static json_t *judged(const char *folder)
{
	struct evidence *evidence = evidence_load(folder, &error);
	struct outcome outcome = { 0 };

	CHECK(evidence);
	verdict_on_recording(evidence, &outcome);

	json_t *result = verdict_conclude(evidence, &outcome);

	evidence_free(evidence);
	return result;
}

/* Frees the evidence. Gives the folder of its copy, for the caller to free; NULL if it gets none. */
static char *copy_of(struct evidence *evidence)
{
	static int number;
	autofree char *folder = xasprintf("%s/%d", unit_scratch(), number++);

	CHECK(evidence && evidence_save(evidence, folder, &error));
	evidence_free(evidence);
	console_copy_make(folder);
	return path_exists("%s/" CONSOLE_COPY, folder) ? xasprintf("%s/" CONSOLE_COPY, folder) : NULL;
}

TEST(the_console_copy_has_no_kernel_address_and_is_judged_in_the_same_words)
{
	static const char *const folders[] = { HEALTHY, SAVED "route.cpu1.220d0000-etf",
					       SAVED "route.cpu2.230d0000-etf" };

	CHECK(holds_secret(HEALTHY));
	for (size_t i = 0; i < ARRAY_SIZE(folders); i++) {
		autofree char *copy = copy_of(evidence_load(folders[i], &error));

		CHECK(copy && !holds_secret(copy));

		json_auto_t *whole = judged(folders[i]), *reduced = judged(copy);
		const json_t *details = json_object_get(whole, "details");

		CHECK_EQUAL(result_verdict(reduced), result_verdict(whole));
		CHECK_TEXT(member_text(reduced, "message"), member_text(whole, "message"));
		if (json_array_size(details))
			CHECK_TEXT(element_text(json_object_get(reduced, "details"), 0),
				   element_text(details, 0));
	}
}

/* It begins at an exception, since a slip there can make the address pass for other packets. */
static void damage(uint8_t *file, const struct fragment *trace, uint64_t random)
{
	uint64_t at = EXCEPTION_AT - 10 + random_below(&random, 32), end = trace->offset + trace->size;
	uint64_t lost = 1 + random_below(&random, 2 * FRAME_SIZE);
	unsigned kind = random_below(&random, 4), bit = 1 << random_below(&random, 8);

	if (kind == 0)
		file[at] ^= bit;
	else if (kind == 1)
		memmove(file + at, file + at + lost, end - at - lost);
	else if (kind == 2)
		memset(file + at, (int)random_below(&random, 256), lost % 8 + 1);
	for (; kind == 3 && at < end; at += 4)
		file[at] |= bit;
}

TEST(damage_that_disguises_the_kernel_address_does_not_get_it_out)
{
	struct capture *capture = capture_open(HEALTHY, &error);
	int copied = 0;

	CHECK(capture);

	const struct fragment *trace = capture->fragments.items;

	while (trace->offset + trace->size < EXCEPTION_AT)
		trace++;
	for (uint64_t seed = 1; seed <= SEEDS; seed++) {
		struct evidence *evidence = evidence_load(HEALTHY, &error);
		size_t size;
		autofree char *file = evidence_read(evidence, "perf.data", &size);

		damage((uint8_t *)file, trace, seed);
		evidence_add_bytes(evidence, "perf.data", file, size);

		autofree char *copy = copy_of(evidence);

		CHECK(!copy || !holds_secret(copy));
		copied += copy != NULL;
	}
	capture_close(capture);
	CHECK_EQUAL(copied, SEEDS);
}

static void check_address(void *context, const struct etm_packet *packet)
{
	if (packet->kind != PACKET_ADDRESS)
		return;
	CHECK(is_workload_address(packet->address) || !(packet->address & ~(UINT64_C(1) << 55 | 4)));
	++*(int *)context;
}

static void ignore_element(void *context, const struct element *element)
{
}

TEST(kernel_trace_that_a_faulty_tracer_let_in_fails_the_copy_too_and_shows_no_address)
{
	autofree char *copy = copy_of(evidence_load("fixtures/captures/kernel-not-excluded", &error));
	int packets = 0;

	CHECK(copy);

	json_auto_t *result = judged(copy);
	struct capture *capture = capture_open(copy, &error);
	struct etm_client client = { .element = ignore_element,
				     .packet = check_address,
				     .context = &packets };
	struct etm_decoder *decoder = etm_decoder_open(capture->tracers.items, true, &client, &error);

	CHECK_TEXT(member_text(result, "stage"), "scope");
	vec_for(fragment, &capture->fragments)
		etm_decode(decoder, fragment);
	CHECK(packets > 1000);
	etm_decoder_close(decoder);
	capture_close(capture);
}

TEST(a_trace_of_the_kernel_gets_no_console_copy)
{
	struct evidence *evidence = evidence_load(HEALTHY, &error);

	CHECK(evidence);
	evidence_trial(evidence, MAIN_TRIAL)->with_kernel = true;
	CHECK(!copy_of(evidence));
}

TEST(the_console_copy_leaves_out_unknown_files_and_the_kernels_chatter)
{
	struct evidence *evidence = evidence_load(HEALTHY, &error);

	CHECK(evidence);
	evidence_add_bytes(evidence, "novelty", "x", 1);
	vec_push(&evidence->kernel_log.lines, (struct log_line){ 6, xstrdup("editor[9]: fault in editor") });
	vec_push(&evidence->kernel_log.lines, (struct log_line){ 4, xstrdup("coresight: ffffd1cc44c10c84") });

	autofree char *copy = copy_of(evidence);

	CHECK(copy && !path_exists("%s/novelty", copy));

	autofree char *facts = attribute_text("%s/" EVIDENCE_FILE, copy);

	CHECK_CONTAINS(facts, "coresight: ????????????????");
	CHECK(!strstr(facts, "editor"));
}
