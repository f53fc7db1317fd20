// SPDX-License-Identifier: GPL-2.0-or-later
/* The lines that LAVA's dispatcher picks out of a console. */
#include "results/report.h"

static const char *lava_result(enum verdict verdict)
{
	if (verdict_is_failure(verdict))
		return "fail";
	return verdict == VERDICT_SKIP || verdict == VERDICT_XFAIL ? "skip" : "pass";
}

void lava_signal(FILE *out, const json_t *result)
{
	autofree char *name = result_plain_name(result);
	const json_t *milliseconds = json_object_get(result, "milliseconds");

	fprintf(out, "<LAVA_SIGNAL_TESTCASE TEST_CASE_ID=%s RESULT=%s", name,
		lava_result(result_verdict(result)));
	if (json_is_number(milliseconds) && result_judged(result) != VERDICT_SKIP)
		fprintf(out, " MEASUREMENT=%.3f UNITS=seconds", json_number_value(milliseconds) / 1000);
	fputs(">\n", out);
	console_flush(out);
}

void lava_write(FILE *out, const json_t *run)
{
	json_auto_t *results = run_reported_results(run);
	json_t *result;
	size_t i;

	json_array_foreach(results, i, result) {
		lava_signal(out, result);
		result_facts(result, tap_fact, out);
	}
	tap_suspects(out, run);
}
