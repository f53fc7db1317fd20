// SPDX-License-Identifier: GPL-2.0-or-later
/* The PTT case on constructed evidence. */
#include <errno.h>

#include "harness/run/plan.h"
#include "harness/workload/config_reads.h"
#include "tests/unit/constructed.h"

#define DEVICE 0x5101
#define NEIGHBOUR 0x5200 /* below the same root port */
#define STRANGER 0x8100
#define ROOT 0x5000

enum stream {
	IN_POSTED,
	IN_NON_POSTED,
	IN_COMPLETION,
	OUT_POSTED,
	OUT_NON_POSTED,
	OUT_COMPLETION,
};

struct header {
	uint32_t words[4];
};

/* clang-format off */
#define WRITE(requester) { { 0x60000001, (uint32_t)(requester) << 16 | 0x0f, 4, 0x1040 } }
#define READ(requester) { { 0x20000010, (uint32_t)(requester) << 16 | 0xff, 4, 0x2000 } }
#define CONFIG_READ(target) { { 0x04000001, ROOT << 16 | 0x0f, (uint32_t)(target) << 16 } }
#define COMPLETION(completer, requester) { { 0x4a000001, (uint32_t)(completer) << 16 | 4, (uint32_t)(requester) << 16 } }
#define MESSAGE(requester) { { 0x35000000, (uint32_t)(requester) << 16 | 0x1b } }
/* clang-format on */

static const struct header healthy[PTT_STREAMS] = {
	WRITE(DEVICE), READ(DEVICE),        COMPLETION(DEVICE, ROOT),
	WRITE(ROOT),   CONFIG_READ(DEVICE), COMPLETION(0, DEVICE),
};

static uint32_t *encode(uint32_t *at, const struct header *header, bool long_entries)
{
	const uint32_t *words = header->words, time = 0x123;
	const uint32_t whole[] = { 0xffffffff, 0, words[0], words[1], words[2], words[3], 0, time };
	const uint32_t packed[] = { (words[0] >> 24) << 25 | (words[0] & 0x3ff) << 11 | time, words[1],
				    words[2], words[3] };

	return long_entries ? mempcpy(at, whole, sizeof(whole)) : mempcpy(at, packed, sizeof(packed));
}

static struct evidence *begin(bool root_port, bool long_entries)
{
	return evidence_with(
		"ptt", json_pack("{s:s, s:{s:s, s:b, s:i, s:i}}", "variant", long_entries ? "8dw" : "4dw",
				 "filter", "address", "0000:50:00.0", "root_port", root_port, "first_id",
				 root_port ? 0x5100 : DEVICE, "last_id", root_port ? 0x52ff : DEVICE));
}

/* The first stream holds the bytes, and the others nothing. */
static struct evidence *only(bool long_entries, const void *bytes, size_t size)
{
	struct evidence *evidence = begin(true, long_entries);

	for (int i = 0; i < PTT_STREAMS; i++)
		add_recording(evidence, stage_name(ptt_streams[i].stage), &ptt_source, 0, bytes,
			      i ? 0 : size);
	return evidence;
}

TEST(ptt_judges_each_tlp_by_type_direction_and_filter)
{
	static const struct {
		enum stream stream;
		struct header header;
		const char *for_root_port, *for_requester;
	} rows[] = {
		{ IN_POSTED, WRITE(DEVICE), "pass: unchecked nothing", "pass: unchecked nothing" },
		{ IN_POSTED, WRITE(NEIGHBOUR), "pass", "fail filter" },
		{ IN_POSTED, WRITE(STRANGER), "is MWr from 81:00.0. 1 of 2 entries", "fail filter" },
		{ IN_POSTED, WRITE(ROOT), "fail filter", "fail filter" },
		{ IN_POSTED, MESSAGE(0), "pass", "pass" },
		{ IN_POSTED, MESSAGE(STRANGER), "fail filter", "fail filter" },
		{ IN_POSTED, READ(DEVICE), "fail type", "fail type" },
		{ IN_POSTED, { { 0x7f000001, 1 } }, "which no TLP has", "fail entries" },
		{ IN_NON_POSTED, CONFIG_READ(DEVICE), "fail direction", "fail direction" },
		{ IN_COMPLETION, COMPLETION(0, ROOT), "pass", "pass" },
		{ IN_COMPLETION, COMPLETION(NEIGHBOUR, DEVICE), "pass", "pass" },
		{ IN_COMPLETION, COMPLETION(STRANGER, ROOT), "fail filter", "fail filter" },
		{ OUT_POSTED, WRITE(STRANGER), "pass", "pass" },
		{ OUT_POSTED, COMPLETION(ROOT, DEVICE), "fail type", "fail type" },
		{ OUT_NON_POSTED, CONFIG_READ(STRANGER), "fail filter", "pass" },
		{ OUT_COMPLETION, COMPLETION(DEVICE, ROOT), "fail direction", "fail direction" },
		{ OUT_COMPLETION, COMPLETION(ROOT, STRANGER), "fail filter", "fail filter" },
	};

	for (size_t n = 0; n < 4 * ARRAY_SIZE(rows); n++) {
		bool root_port = n & 1, long_entries = n & 2;
		struct evidence *evidence = begin(root_port, long_entries);

		for (unsigned i = 0; i < PTT_STREAMS; i++) {
			uint32_t words[16], *end = encode(words, &healthy[i], long_entries);

			if (i == rows[n / 4].stream)
				end = encode(end, &rows[n / 4].header, long_entries);
			add_recording(evidence, stage_name(ptt_streams[i].stage), &ptt_source, 0, words,
				      (end - words) * sizeof(*words));
		}
		check_judgement("ptt", evidence,
				root_port ? rows[n / 4].for_root_port : rows[n / 4].for_requester);
	}
}

TEST(ptt_fails_entries_that_are_zero_cut_or_of_the_other_format)
{
	uint32_t zeros[64] = { 0 }, whole[16] = { 0 }, packed[4];

	encode(whole, &healthy[IN_POSTED], true);
	encode(packed, &healthy[IN_POSTED], false);
	check_judgement("ptt", only(true, whole, 32),
			"pass: unchecked inbound-non-posted, inbound-completion");
	check_judgement("ptt", only(false, zeros, sizeof(zeros)), "is all zero");
	check_judgement("ptt", only(true, zeros, sizeof(zeros)), "is all zero");
	check_judgement("ptt", only(true, whole, sizeof(whole)), "fail entries");
	check_judgement("ptt", only(true, whole, 48), "fail entries");
	check_judgement("ptt", only(false, whole, 32), "is in the 8DW format");
	check_judgement("ptt", only(true, packed, sizeof(packed)), "is in the 4DW format");
}

TEST(ptt_skips_an_idle_link_unless_it_was_stimulated)
{
	struct evidence *stimulated = only(false, "", 0), *refused = only(false, "", 0);

	set_fact(stimulated, "stimulus", json_string("true"));
	refused->recordings.items[0].refusal = refusal_create(REFUSED_OPEN, EINVAL);
	check_judgement("ptt", only(false, "", 0), "skip: the link is idle");
	check_judgement("ptt", stimulated, "fail data");
	check_judgement("ptt", refused, "fail open");
	check_judgement("ptt", begin(true, false), "error evidence: the evidence lacks");
}

/* Two reads went out in each of the three recordings. The last two have that many entries. */
static struct evidence *after_refusals(size_t after_like, size_t after_unlike)
{
	const char *const labels[] = { "outbound-non-posted", "after-like-refusal", "after-refusal" };
	const size_t counts[] = { 2, after_like, after_unlike };
	struct evidence *evidence = begin(true, false);
	struct config_reads reads = { .seed = evidence->seed };
	uint32_t words[8], *at = words;

	for (int i = 0; i < 2; i++) {
		struct header read = CONFIG_READ(DEVICE);

		read.words[2] |= config_reads_next(&reads) * sizeof(uint32_t);
		at = encode(at, &read, false);
	}
	free(evidence->variant);
	evidence->variant = xstrdup("after-refusal");
	set_fact(evidence, "read_words", json_integer(2));
	set_fact(evidence, "read_target_id", json_integer(DEVICE));
	observe_errno(evidence, EBUSY, EBUSY, "opening a second event");
	for (size_t i = 0; i < ARRAY_SIZE(labels); i++)
		add_recording(evidence, labels[i], &ptt_source, 0, words, counts[i] * sizeof(words) / 2);
	return evidence;
}

TEST(ptt_is_excused_only_for_an_empty_trace_after_the_other_kind_of_filter)
{
	check_judgement("ptt", after_refusals(2, 2), "pass");
	check_judgement("ptt", after_refusals(2, 0), "xfail reads");
	check_judgement("ptt", after_refusals(2, 1), "fail reads: after-refusal");
	check_judgement("ptt", after_refusals(0, 0), "fail reads: after-like-refusal");
}

TEST(ptt_events_are_what_the_driver_documents)
{
	static const int directions[2][PTT_STREAMS] = { { 0, 0, 0, 1, 1, 1 }, { 2, 2, 3, 1, 1, 1 } };
	const struct ptt_filter filter = { "0000:00:10.0", 0x80001, true };
	const struct recorder_setup setup = ptt_setup(&(struct ptt_pmu){ .cpu = 5 });

	for (int n = 0; n < 2 * PTT_STREAMS; n++) {
		int format = n / PTT_STREAMS, stream = n % PTT_STREAMS;
		autofree char *terms = ptt_terms(&filter, &ptt_streams[stream], format);
		autofree char *expected = xasprintf("filter=0x80001,type=%d,direction=%d,format=%d",
						    1 << stream % 3, directions[format][stream], format);

		CHECK_TEXT(terms, expected);
	}
	CHECK(setup.pid == -1 && setup.cpu == 5 && !setup.snapshot && !setup.least_aux_size);
	CHECK(setup.aux_size >= 16 << 20);
	CHECK(!setup.attr.exclude_user && !setup.attr.exclude_kernel && !setup.attr.exclude_hv &&
	      !setup.attr.exclude_guest);
}

TEST(ptt_finds_the_buses_below_a_root_port)
{
	const struct ptt_filter port = { "0000:50:00.0", 0x80001, true },
				requester = { "0000:51:00.1", DEVICE, false };
	static const char *const files[][2] = { { "secondary_bus_number", "81\n" },
						{ "subordinate_bus_number", "82\n" },
						{ "0000:50:00.0:pcie001", "" },
						{ "0000:51:00.1", "" } };
	autofree char *folder = xasprintf("%s/bus/pci/devices/%s", unit_scratch(), port.address);
	uint16_t first, last;
	struct error error;

	CHECK(folder_create(folder, &error));
	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		autofree char *path = xasprintf("%s/%s", folder, files[i][0]);

		CHECK(!ptt_filter_ids(unit_scratch(), &port, &first, &last));
		CHECK(file_replace(path, files[i][1], strlen(files[i][1]), &error));
	}
	CHECK(ptt_filter_ids(unit_scratch(), &port, &first, &last) && first == 0x5100 && last == 0x52ff);
	CHECK(ptt_filter_ids(unit_scratch(), &requester, &first, &last) && first == DEVICE && last == DEVICE);
}

TEST(ptt_stimulus_learns_its_device_and_keeps_its_output)
{
	const struct ptt_filter filter = { "0000:51:00.1", DEVICE, false };
	struct evidence *evidence = evidence_create(case_find("ptt"));
	int log = evidence_add_file(evidence, "log");
	size_t size;

	CHECK_EQUAL(ptt_stimulate("echo $CSROUTE_PTT_DEVICE; echo oh >&2; exit 4", &filter, log), 4);
	CHECK_EQUAL(ptt_stimulate("kill -9 $$", &filter, log), 137);

	autofree char *output = evidence_read(evidence, "log", &size);

	CHECK_TEXT(output, "0000:51:00.1\noh\n");
	evidence_free(evidence);
}

TEST(a_stimulus_plans_a_test_for_each_ptt_filter_and_format)
{
	struct ptt_filter filters[] = { { "0000:50:00.0", 0x80001, true },
					{ "0000:51:00.1", DEVICE, false } };
	struct ptt_pmu pmu = { .name = "hisi_ptt0_2", .filters = { filters, 2, 2 } };
	const struct topology topology = { .ptt = { &pmu, 1, 1 } };
	const struct selection selection = { .stimulus = "true" };
	struct plan *plan = plan_create(&topology, &selection);
	json_auto_t *names = json_array();

	vec_for(test, &plan->tests)
		if (test_ptt_filter(test) && test->stimulus)
			json_array_append_new(names, json_string(test->name));

	autofree char *list = list_text(names, SIZE_MAX);

	CHECK_TEXT(list,
		   "ptt.0000-50-00-0.4dw, ptt.0000-50-00-0.8dw, ptt.0000-51-00-1.4dw, ptt.0000-51-00-1.8dw");
	plan_free(plan);
}

TEST(record_finds_the_ptt_for_an_address_as_lspci_prints_it)
{
	struct ptt_filter filters[] = { { "0000:50:00.0", 0x80001, true },
					{ "0000:7a:00.1", 0x7a01, false } };
	struct ptt_pmu pmus[] = { { "hisi_ptt0_0", 0, { filters, 1, 1 } },
				  { "hisi_ptt2_1", 64, { filters + 1, 1, 1 } } };
	const struct topology topology = { .ptt = { pmus, 2, 2 } };
	struct event_request request = { .cpu = -1, .address = "7a:00.2", .allowed = { { 1 } } };
	struct event_choice choice;
	struct error error;

	CHECK(!ptt_source.choose_event(&topology, &request, &choice, &error));
	request.address = "7A:00.1";
	CHECK(ptt_source.choose_event(&topology, &request, &choice, &error));
	CHECK_TEXT(choice.pmu, "hisi_ptt2_1");
	CHECK(choice.event_cpu == 64 && choice.follows_no_task);
	CHECK_TEXT(choice.terms, "filter=0x7a01,type=7,");
	free(choice.terms);
}

#define READS 200

/* A root port's trace of the seeded reads, less one request or, from READS on, one completion. */
static struct evidence *with_reads(int dropped, bool extra)
{
	struct evidence *evidence = begin(true, false);
	struct config_reads reads = { .seed = 1 };
	uint32_t requests[8 * READS], completions[4 * READS], *request = requests, *completion = completions;

	set_fact(evidence, "read_words", json_integer(READS));
	set_fact(evidence, "read_target_id", json_integer(DEVICE));
	for (int i = 0; i < READS; i++) {
		struct header header = CONFIG_READ(DEVICE), other = CONFIG_READ(NEIGHBOUR);
		unsigned offset = 4 * config_reads_next(&reads);

		header.words[2] |= offset;
		other.words[2] |= offset;
		if (i != dropped)
			request = encode(request, &header, false);
		if (extra)
			request = encode(request, &other, false);
		if (i + READS != dropped)
			completion = encode(completion, &healthy[IN_COMPLETION], false);
	}
	for (int i = 0; i < PTT_STREAMS; i++)
		add_recording(evidence, stage_name(ptt_streams[i].stage), &ptt_source, 0,
			      i == IN_COMPLETION ? completions : requests,
			      4 * (i == IN_COMPLETION    ? completion - completions
				   : i == OUT_NON_POSTED ? request - requests
							 : 0));
	return evidence;
}

TEST(ptt_misses_no_read_and_no_completion_among_other_traffic)
{
	check_judgement("ptt", with_reads(-1, false), "pass");
	check_judgement("ptt", with_reads(-1, true), "pass");
	for (int dropped = 0; dropped < 2 * READS; dropped += 7)
		check_judgement("ptt", with_reads(dropped, dropped % 2), "fail reads");
}
