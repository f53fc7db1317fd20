// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/run/repeats.h"

#include <string.h>

#include "base/masking.h"
#include "base/text.h"
#include "harness/run/conclude.h"
#include "harness/run/console_copy.h"
#include "harness/run/isolate.h"
#include "harness/test/evidence_folder.h"
#include "harness/workload/layout.h"

/* Of each attempt of one repeat, in order. */
typedef VEC(struct evidence *) evidence_list;

struct tally {
	json_int_t runs, failures, overflows, losses;
	json_int_t of[VERDICT_COUNT]; /* as judged */
	struct outcome unchecked;     /* holds only the checks that any repeat could not make */
};

/* False if there is no gentler workload, or if it would not help. */
static bool choose_gentler_workload(struct test *test, enum flagged_loss loss)
{
	if (loss == LOSS_TRACER_OVERFLOW && test->pace + 1 < PACES)
		test->pace++;
	else if (loss == LOSS_SINK_FULL && test->shrink < MAX_SHRINK)
		test->shrink++;
	else
		return false;
	return true;
}

static void inherit(struct evidence *evidence, const struct evidence *earlier,
		    const struct outcome *its_outcome)
{
	vec_for(retry, &earlier->retries)
		vec_push(&evidence->retries,
			 (struct retry_facts){ retry->seed, xstrdup(retry->stage), xstrdup(retry->message) });
	vec_push(&evidence->retries,
		 (struct retry_facts){ earlier->seed, xstrdup(stage_name(its_outcome->stage)),
				       xstrdup(its_outcome->message) });
	evidence->kernel_log.lost += earlier->kernel_log.lost;
}

/*
 * A failure beside other routes counts only once the test has run alone, with the same seed. If it fails
 * alone in the same way, or if only the kernel's log was in doubt, the second attempt speaks. Otherwise the
 * failure stands.
 */
static struct finished_attempt confirm_alone(struct rounds *rounds, struct finished_attempt made)
{
	bool failed = verdict_is_failure(made.outcome.verdict) && !made.outcome.loss;

	if (!made.evidence || !made.evidence->recorded_with.count)
		return made;
	if (!failed && !made.log_is_unclear) {
		name_list_free(&made.evidence->recorded_with);
		return made;
	}

	struct finished_attempt alone = rounds_run_alone(rounds, made.attempt);

	if (!alone.evidence || !failed ||
	    (alone.outcome.verdict == made.outcome.verdict && alone.outcome.stage == made.outcome.stage)) {
		evidence_free(made.evidence);
		return alone;
	}
	json_decref(verdict_conclude(alone.evidence, &alone.outcome));
	made.evidence->alone = xstrdup(verdict_name(alone.outcome.verdict));
	/* Those lines are this test's for certain. */
	alone.evidence->kernel_log.lost += made.evidence->kernel_log.lost;
	made.evidence->kernel_log = alone.evidence->kernel_log;
	alone.evidence->kernel_log = (struct log_facts){ 0 };
	evidence_free(alone.evidence);
	return made;
}

/* Every attempt is judged in full, its log and clean-up too. Only one with nothing but flagged loss is
 * retried. */
static json_t *run_with_retries(struct rounds *rounds, struct finished_attempt made, evidence_list *attempts)
{
	struct outcome earlier = { 0 };

	for (; made.evidence; made = rounds_run_alone(rounds, made.attempt)) {
		if (attempts->count)
			inherit(made.evidence, attempts->items[attempts->count - 1], &earlier);
		vec_push(attempts, made.evidence);

		json_t *result = verdict_conclude(made.evidence, &made.outcome);

		if (!choose_gentler_workload(&made.attempt.test, made.outcome.loss))
			return result;
		json_decref(result);
		earlier = made.outcome;
	}
	return NULL;
}

static void add_instructions(struct evidence *evidence)
{
	const char *perf = evidence->repeat.perf;
	autofree char *with_perf =
		xasprintf("\n# Record the same with perf, from this folder:\n%s\n"
			  "\n# Read the saved trace:\n"
			  "csroute decode perf.data --symfs .\n"
			  "perf script -i perf.data --symfs . --itrace=Zb -F ip,addr,sym\n",
			  perf ?: "");
	autofree char *text = xasprintf("# Judge this evidence again, on any machine:\ncsroute check .\n"
					"\n# Repeat the test:\n%s\n%s",
					evidence->repeat.csroute, perf ? with_perf : "");

	evidence_add_bytes(evidence, INSTRUCTIONS_FILE, text, strlen(text));
}

static bool save(const evidence_list *attempts, const char *run_folder, struct error *error)
{
	for (size_t number = attempts->count; number; number--) {
		struct evidence *evidence = attempts->items[number - 1];
		autofree char *folder =
			number == attempts->count
				? xasprintf("%s/%s", run_folder, evidence->name)
				: xasprintf("%s/%s/attempt-%zu", run_folder, evidence->name, number);

		add_instructions(evidence);
		if (!evidence_save(evidence, folder, error))
			return false;
	}
	return true;
}

static void keep_evidence(const evidence_list *attempts, const struct repeat_options *options, json_t *result)
{
	enum verdict judged = result_judged(result);
	struct error error;

	if (!options->keeps_all && !verdict_is_failure(judged) && judged != VERDICT_XFAIL)
		return;
	if (save(attempts, options->folder, &error)) {
		json_object_set(result, "evidence", json_object_get(result, "name"));
		return;
	}
	result_add_detail(result, "the evidence could not be saved: %s", error.text);
	if (!verdict_is_failure(result_verdict(result)))
		result_set_verdict(result, VERDICT_ERROR);
}

static void copy_for_console(const struct repeat_options *options, const json_t *result)
{
	const char *name = member_text(result, "evidence");
	autofree char *folder = xasprintf("%s/%s", options->folder, name);

	if (options->embeds && !console_shows_private() && *name &&
	    verdict_is_failure(result_verdict(result)))
		console_copy_make_isolated(folder);
}

/* Of several repeats, the first of those that show least speaks for the test. */
static int precedence(const json_t *result)
{
	static const int of_verdict[VERDICT_COUNT] = { [VERDICT_SKIP] = 1, [VERDICT_XFAIL] = 2 };
	enum verdict verdict = result_verdict(result);

	if (verdict_is_failure(verdict))
		return result_is_strict_failure(result) ? 3 : 4;
	return of_verdict[verdict];
}

static void count(struct tally *tally, const json_t *result)
{
	struct stage_set unchecked = stage_set_from_json(json_object_get(result, "unchecked"));

	tally->runs++;
	tally->of[result_verdict(result)]++;
	tally->failures += verdict_is_failure(result_verdict(result));
	tally->overflows += member_number(result, "overflows", 0);
	tally->losses += member_number(result, "losses", 0);
	for (int stage = 0; stage < STAGES; stage++)
		if (unchecked.has[stage])
			outcome_unchecked_as(&tally->unchecked,
					     result_unchecked_kind(result, stage_name(stage)), stage);
}

static void report(const struct tally *tally, json_t *result)
{
	json_auto_t *verdicts = json_object();

	json_object_update_new(result, json_pack("{s:I, s:I, s:I, s:I}", "runs", tally->runs, "failures",
						 tally->failures, "overflows", tally->overflows, "losses",
						 tally->losses));
	outcome_report_unchecked(&tally->unchecked, result);
	for (int verdict = 0; verdict < VERDICT_COUNT; verdict++)
		if (tally->of[verdict])
			json_object_set_new(verdicts, verdict_name(verdict),
					    json_integer(tally->of[verdict]));
	if (tally->runs > 1)
		json_object_set(result, "verdicts", verdicts);
}

json_t *repeats_run(struct rounds *rounds, const struct test *test, const struct repeat_options *options)
{
	json_auto_t *chosen = NULL;
	struct tally tally = { 0 };

	for (unsigned repeat = 0; repeat < options->repeats && !isolate_interruption(); repeat++) {
		struct finished_attempt first = confirm_alone(rounds, rounds_take(rounds, test, repeat));
		evidence_list attempts = { 0 };
		json_auto_t *result = run_with_retries(rounds, first, &attempts);

		if (result) {
			count(&tally, result);
			policy_apply(options->policy, result);
		}
		if (result && (!chosen || precedence(result) > precedence(chosen))) {
			keep_evidence(&attempts, options, result);
			json_decref(chosen);
			chosen = json_incref(result);
		}
		vec_for(evidence, &attempts)
			evidence_free(*evidence);
		vec_free(&attempts);
	}
	/* Of an interrupted test, only a failure is worth more than the missing repeats. */
	if (!chosen || (tally.runs < options->repeats && !verdict_is_failure(result_verdict(chosen))))
		return NULL;
	report(&tally, chosen);
	copy_for_console(options, chosen);
	return json_incref(chosen);
}

json_t *repeats_skip(const struct run_state *state, const struct test *test, const struct policy *policy)
{
	struct evidence *evidence = attempt_blank_evidence(state, &(struct attempt){ .test = *test });
	struct outcome outcome = { 0 };

	outcome_skip_as(&outcome, test->skip_kind, test->skip);

	json_t *result = verdict_conclude(evidence, &outcome);

	json_object_del(result, "seed");
	json_object_set_new(result, "never_started", json_true());
	if (test->loses_routes)
		json_object_set_new(result, "loses_routes", json_true());
	if (test->held_back_by)
		json_object_set_new(result, "known_bug", json_string(test->held_back_by));
	if (test->needs_own_boot)
		json_object_set_new(result, "needs_own_boot", json_true());
	if (test->left_out)
		json_object_set_new(result, "left_out", json_true());
	policy_apply(policy, result);
	evidence_free(evidence);
	return result;
}
