// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/run/choice.h"

#include <string.h>

#include "base/text.h"
#include "harness/steps/step_list.h"

#define MAX_STEPS_FILE (1 << 20)

/* A test's name begins with its case's. */
static const struct test_case *case_of(const char *test)
{
	autofree char *name = xasprintf("%.*s", (int)strcspn(test, "."), test);

	return case_find(name);
}

bool choice_add_word(struct selection *selection, char *word, struct error *error)
{
	case_list cases = cases_all();
	size_t before = selection->cases.count;
	bool is_pattern = strpbrk(word, "*?[");

	selection->policy.cases_are_named = true;
	vec_for(test_case, &cases)
		if (pattern_reaches_case(word, *test_case) && test_name_matches(word, (*test_case)->name) &&
		    !(is_pattern && (*test_case)->needs_option))
			vec_push(&selection->cases, *test_case);
	vec_free(&cases);
	if (selection->cases.count > before)
		return true;
	vec_push(&selection->patterns, word);
	return is_pattern || case_of(word) ||
	       error_set(error, "no case is named '%.*s'; see 'csroute list'", (int)strcspn(word, "."), word);
}

bool choice_add_steps(struct selection *selection, const char *path, struct error *error)
{
	case_list cases = cases_all();
	size_t size;

	selection->policy.cases_are_named = true;
	vec_for(test_case, &cases)
		if ((*test_case)->plays_steps)
			vec_push(&selection->cases, *test_case);
	vec_free(&cases);
	free(selection->steps);
	selection->steps = file_read(path, MAX_STEPS_FILE, &size, error);
	return selection->steps &&
	       (strlen(selection->steps) == size || error_set(error, "%s: not a text file", path));
}

static bool check_steps(const struct plan *plan, struct error *error)
{
	const struct selection *selection = plan->selection;
	struct step_list list;
	struct error cause;
	bool is_sound =
		step_list_read(&list, selection->steps, plan->scope.topology, &plan->scope.usable, &cause);

	if (is_sound && list.provoked.count && !selection->may_spoil)
		is_sound = error_set(&cause, "it provokes the known bug %s, which needs --may-spoil",
				     list.provoked.items[0]);
	step_list_free(&list);
	return is_sound || error_set(error, "--steps: %s", cause.text);
}

static json_t *names_to_run_again(const json_t *run)
{
	const json_t *planned = json_object_get(run, "planned_tests");
	json_auto_t *running = run_running(run);
	json_t *names = json_object(), *entry;
	size_t i;

	json_array_extend(running, (json_t *)planned);
	for (i = 0; i < json_array_size(running); i++)
		json_object_set(names, element_text(running, i), json_true());
	json_array_foreach(json_object_get(run, "results"), i, entry) {
		bool again = verdict_is_failure(result_verdict(entry)) ||
			     strcmp(result_skip_reason(entry), BUDGET_SKIP) == 0;

		if (again && !json_is_true(json_object_get(entry, "unplanned")))
			json_object_set(names, member_text(entry, "name"), json_true());
		else
			json_object_del(names, member_text(entry, "name"));
	}
	return names;
}

json_t *choice_add_rerun(struct selection *selection, const json_t *run)
{
	json_t *names = names_to_run_again(run), *unused;
	const char *name;

	selection->rerun = names;
	selection->rerun_is_whole = !selection->cases.count && !selection->patterns.count;
	json_object_foreach(names, name, unused) {
		const struct test_case *test_case = case_of(name);
		const case_list *cases = &selection->cases;

		/* A panic leaves its test unfinished, and nobody who reruns a folder expects another. */
		if (selection->rerun_is_whole && test_case && test_case->phase != PHASE_PANIC &&
		    (!cases->count || cases->items[cases->count - 1] != test_case))
			vec_push(&selection->cases, test_case);
	}
	return names;
}

/* Leaving such a test out would turn a route that has vanished into a green run. */
static bool check_rerun(const struct plan *plan, struct error *error)
{
	json_auto_t *missing = json_deep_copy(plan->selection->rerun);
	const char *name;
	json_t *unused;

	json_object_foreach(missing, name, unused)
		if (case_of(name) && case_of(name)->phase == PHASE_PANIC)
			return error_set(
				error, "--rerun: %s brings the machine down, so it runs only by name", name);
	vec_for(test, &plan->tests)
		json_object_del(missing, test->name);
	vec_for(test, &plan->dropped)
		json_object_del(missing, test->name);
	return !json_object_size(missing) || error_set(error,
						       "--rerun: this machine has no test %s now; give the "
						       "earlier run's options, or see 'csroute doctor'",
						       json_object_iter_key(json_object_iter(missing)));
}

bool choice_check(const struct plan *plan, struct error *error)
{
	const struct selection *selection = plan->selection;

	vec_for(pattern, &selection->patterns)
		if (!plan_has_test(plan, *pattern))
			return error_set(error,
					 "no test matches '%s'; 'csroute run --all --dry-run' lists them",
					 *pattern);
	if (selection->steps && !check_steps(plan, error))
		return false;
	return !selection->rerun_is_whole || scope_is_narrowed(&selection->scope) || check_rerun(plan, error);
}
