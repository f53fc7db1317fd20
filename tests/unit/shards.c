// SPDX-License-Identifier: GPL-2.0-or-later
/* Random scripts through the real runner, once whole and once in shards. */
#include "base/random.h"
#include "harness/run/merge.h"
#include "tests/unit/scripted_run.h"
#include "tests/unit/unit.h"

#define SCRIPTS 12

static struct script draw_script(uint64_t seed)
{
	static const enum judgement findings[] = { FINDS_NOTHING,    FINDS_NOTHING,   FINDS_NO_DATA,
						   FINDS_WRONG_FLOW, FINDS_KNOWN_BUG, RECORDING_SKIPS,
						   RECORDING_FAILS };
	struct script script = { .lenient = random_below(&seed, 2) };

	for (int cpu = 0; cpu < SCRIPT_CPUS; cpu++) {
		script.steps[cpu][0].finding = findings[random_below(&seed, ARRAY_SIZE(findings))];
		script.offline[cpu] = random_below(&seed, 8) == 0;
		script.left_out[cpu] = cpu && random_below(&seed, 8) == 0;
	}
	return script;
}

static void check_same(const json_t *merged, const json_t *whole, const char *key)
{
	autofree char *seen = json_dumps(json_object_get(merged, key), 0);
	autofree char *expected = json_dumps(json_object_get(whole, key), 0);

	CHECK_TEXT(seen, expected);
}

TEST(merged_shards_come_to_what_the_whole_run_does)
{
	for (uint64_t seed = 1; seed <= SCRIPTS; seed++) {
		struct script script = draw_script(seed);
		struct scripted_run whole = script_run(&script);
		struct shards shards = { 0 };
		struct error error;

		for (script.shard = (struct shard){ 1, 2 + seed % 3 };
		     script.shard.index <= script.shard.count; script.shard.index++) {
			struct scripted_run part = script_run(&script);

			CHECK(shards_add(&shards, part.folder, part.saved, 1, &error));
			scripted_run_free(&part);
		}

		json_auto_t *merged = merge_runs(&shards);

		CHECK_EQUAL(run_status(merged), whole.status);
		check_same(merged, whole.saved, "planned_tests");
		check_same(merged, whole.saved, "suspects");
		check_same(merged, whole.saved, "account");
		shards_free(&shards);
		scripted_run_free(&whole);
	}
}
