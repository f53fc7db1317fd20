// SPDX-License-Identifier: GPL-2.0-or-later
/* One result or suspect: its verdict, and the facts that every report tells about it. */
#include <ctype.h>
#include <stdarg.h>
#include <stdint.h>
#include <string.h>

#include "base/text.h"
#include "results/results.h"

#define EXPLAINED_TESTS_SHOWN 6

static const char *const verdict_names[VERDICT_COUNT] = {
	[VERDICT_PASS] = "pass",   [VERDICT_FAIL] = "fail",       [VERDICT_SKIP] = "skip",
	[VERDICT_ERROR] = "error", [VERDICT_TIMEOUT] = "timeout", [VERDICT_XFAIL] = "xfail",
	[VERDICT_XPASS] = "xpass",
};

const char *verdict_name(enum verdict verdict)
{
	return verdict_names[verdict];
}

static enum verdict verdict_named(const char *name)
{
	for (int verdict = 0; verdict < VERDICT_COUNT; verdict++)
		if (strcmp(name, verdict_names[verdict]) == 0)
			return verdict;
	return VERDICT_ERROR;
}

enum verdict result_verdict(const json_t *result)
{
	return verdict_named(member_text(result, "verdict"));
}

const char *const skip_kind_names[] = {
	[SKIP_UNTESTED] = "untested",
	[SKIP_UNMET_NEED] = "unmet-need",
	[SKIP_NOT_APPLICABLE] = "not-applicable",
	NULL,
};

static enum skip_kind skip_kind_named(const char *name)
{
	for (int kind = 0; kind < SKIP_KINDS; kind++)
		if (strcmp(name, skip_kind_names[kind]) == 0)
			return kind;
	return SKIP_UNTESTED;
}

const char *result_skip_reason(const json_t *result)
{
	const char *message = member_text(result, "message"), *colon = strstr(message, ": ");

	if (result_verdict(result) == VERDICT_SKIP)
		return member_text(result, "reason");
	if (result_judged(result) != VERDICT_SKIP)
		return "";
	/* Earlier runs have it only at the end of the message. */
	return json_string_value(json_object_get(result, "skip_reason")) ?: colon ? colon + 2 : message;
}

bool result_was_left_out(const json_t *result)
{
	return result_judged(result) == VERDICT_SKIP &&
	       (member_flag(result, "left_out") || strcmp(result_skip_reason(result), BUDGET_SKIP) == 0);
}

enum skip_kind result_skip_kind(const json_t *result)
{
	return skip_kind_named(member_text(result, "skip_kind"));
}

enum skip_kind result_unchecked_kind(const json_t *result, const char *stage)
{
	return skip_kind_named(member_text(json_object_get(result, "unchecked_kinds"), stage));
}

bool result_is_strict_failure(const json_t *result)
{
	return result_verdict(result) == VERDICT_FAIL &&
	       strcmp(member_text(result, "stage"), STRICT_STAGE_NAME) == 0;
}

enum verdict result_judged(const json_t *result)
{
	enum verdict verdict = result_verdict(result);

	if (*member_text(result, "judged"))
		return verdict_named(member_text(result, "judged"));
	/* Runs that were saved without that member knew only these three changes. */
	if (verdict == VERDICT_XFAIL && !*member_text(result, "known_bug"))
		return VERDICT_FAIL;
	if (verdict == VERDICT_XPASS)
		return VERDICT_PASS;
	return result_is_strict_failure(result) ? VERDICT_SKIP : verdict;
}

void result_add_detail(json_t *result, const char *format, ...)
{
	struct error line;
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(line.text, sizeof(line.text), format, arguments);
	va_end(arguments);
	if (!json_object_get(result, "details"))
		json_object_set_new(result, "details", json_array());
	json_array_append_new(json_object_get(result, "details"), json_text(line.text));
}

bool verdict_is_failure(enum verdict verdict)
{
	return verdict == VERDICT_FAIL || verdict == VERDICT_ERROR || verdict == VERDICT_TIMEOUT;
}

void result_set_verdict(json_t *result, enum verdict verdict)
{
	json_object_set_new(result, "verdict", json_string(verdict_name(verdict)));
}

char *result_plain_name(const json_t *result)
{
	char *name = xstrdup(member_text(result, "name"));

	for (char *at = name; *at; at++)
		if (!isalnum((unsigned char)*at) && !strchr("_.-", *at))
			*at = '_';
	return name;
}

json_t *result_cpus(const json_t *result)
{
	json_t *failing = json_object_get(result, "failing_cpus");
	json_int_t cpu = member_number(result, "cpu", -1);

	if (json_array_size(failing))
		return json_copy(failing);
	return cpu >= 0 ? json_pack("[I]", cpu) : json_array();
}

char *result_summary(const json_t *result)
{
	const char *reason = member_text(result, "reason"), *stage = member_text(result, "stage");
	const char *message = member_text(result, "message");

	return xasprintf("%s%s%s%s%s", reason, *reason && (*stage || *message) ? "; " : "", stage,
			 *stage && *message ? ": " : "", message);
}

static const char *text_or_empty(const json_t *value)
{
	return json_is_string(value) ? json_string_value(value) : "";
}

const char *member_text(const json_t *object, const char *key)
{
	return text_or_empty(json_object_get(object, key));
}

const char *element_text(const json_t *array, size_t index)
{
	return text_or_empty(json_array_get(array, index));
}

bool member_flag(const json_t *object, const char *key)
{
	return json_is_true(json_object_get(object, key));
}

json_int_t member_number(const json_t *object, const char *key, json_int_t absent)
{
	const json_t *value = json_object_get(object, key);

	return json_is_integer(value) ? json_integer_value(value) : absent;
}

json_t *index_by(const json_t *array, const char *key)
{
	json_t *index = json_object(), *element;
	size_t i;

	json_array_foreach(array, i, element)
		json_object_set(index, member_text(element, key), element);
	return index;
}

char *list_text(const json_t *array, size_t limit)
{
	size_t count = json_array_size(array), size;
	char *text = NULL;
	FILE *out = open_memstream(&text, &size);

	for (size_t i = 0; i < count && i < limit; i++)
		fprintf(out, "%s%s", i ? ", " : "", element_text(array, i));
	if (count > limit)
		fprintf(out, " and %zu more", count - limit);
	fclose(out);
	return text;
}

struct teller {
	fact_visitor *visit;
	void *context;
};

static void tell(struct teller teller, const char *label, const char *text)
{
	if (*text)
		teller.visit(teller.context, label, text);
}

static void tell_and_free(struct teller teller, const char *label, char *text)
{
	tell(teller, label, text);
	free(text);
}

static void tell_each(struct teller teller, const char *label, const json_t *lines)
{
	for (size_t i = 0; i < json_array_size(lines); i++)
		tell(teller, label, element_text(lines, i));
}

char *device_label(const char *name, const char *id)
{
	return *id && strcmp(name, id) != 0 ? xasprintf("%s (%s)", name, id) : xstrdup(name);
}

static void tell_labels(struct teller teller, json_t *labels)
{
	const char *key;
	json_t *value;

	json_object_foreach(labels, key, value)
		tell_and_free(teller, "label", xasprintf("%s=%s", key, text_or_empty(value)));
}

static void tell_shards(struct teller teller, const json_t *run)
{
	const json_t *own = run_shard(run), *shards = json_object_get(run, "shards");
	json_t *shard;
	size_t i;

	if (own)
		tell_and_free(teller, "shard",
			      xasprintf("%lld of %lld", member_number(own, "index", 0),
					member_number(own, "count", 0)));
	json_array_foreach(shards, i, shard)
		tell_and_free(teller, "shard",
			      xasprintf("%zu of %zu: %s", i + 1, json_array_size(shards),
					member_text(shard, "message")));
}

void run_facts(const json_t *run, fact_visitor *visit, void *context)
{
	struct teller teller = { visit, context };
	const json_t *system = json_object_get(run, "system");

	tell(teller, "model", member_text(system, "model"));
	if (json_is_true(json_object_get(system, "virtual")))
		tell(teller, "hardware", "a virtual board, which says nothing about silicon");
	tell(teller, "kernel", member_text(system, "kernel"));
	tell(teller, "started", member_text(run, "started"));
	tell(teller, "command", member_text(run, "command"));
	if (member_number(run, "seed", -1) >= 0)
		tell_and_free(teller, "seed", xasprintf("%lld", member_number(run, "seed", -1)));
	tell(teller, "csroute", member_text(run, "version"));
	tell_labels(teller, json_object_get(run, "labels"));
	tell_shards(teller, run);
	tell_each(teller, "damaged", json_object_get(run, "damaged"));
}

static void tell_verdicts(struct teller teller, json_t *verdicts)
{
	json_auto_t *counts = json_array();
	const char *verdict;
	json_t *count;

	json_object_foreach(verdicts, verdict, count)
		json_array_append_new(counts, json_sprintf("%lld %s", json_integer_value(count), verdict));
	tell_and_free(teller, "verdicts", list_text(counts, SIZE_MAX));
}

static void tell_retries(struct teller teller, const json_t *retries)
{
	json_t *retry;
	size_t i;

	json_array_foreach(retries, i, retry)
		tell_and_free(teller, "retried",
			      xasprintf("attempt %zu lost trace, at the stage %s: %s", i + 1,
					member_text(retry, "stage"), member_text(retry, "message")));
}

bool result_failed_only_in_parallel(const json_t *result)
{
	return *member_text(result, "alone") &&
	       !verdict_is_failure(verdict_named(member_text(result, "alone")));
}

static void tell_parallel(struct teller teller, const json_t *result)
{
	autofree char *others = list_text(json_object_get(result, "recorded_with"), EXPLAINED_TESTS_SHOWN);

	if (result_failed_only_in_parallel(result))
		tell_and_free(teller, "in parallel",
			      xasprintf("it failed only while other routes recorded too (%s); alone, the "
					"verdict was %s",
					others, member_text(result, "alone")));
	else if (*member_text(result, "alone"))
		tell_and_free(
			teller, "in parallel",
			xasprintf("other routes recorded too (%s); alone, it failed in another way", others));
}

void result_facts(const json_t *result, fact_visitor *visit, void *context)
{
	struct teller teller = { visit, context };
	const json_t *repeat = json_object_get(result, "repeat");
	enum verdict verdict = result_verdict(result);
	bool went_wrong = verdict_is_failure(verdict) || verdict == VERDICT_XFAIL;
	json_int_t runs = member_number(result, "runs", 1), overflows = member_number(result, "overflows", 0);

	if (verdict == VERDICT_SKIP)
		tell(teller, "kind", member_text(result, "skip_kind"));
	tell(teller, "stage", member_text(result, "stage"));
	tell(teller, "message", member_text(result, "message"));
	tell_and_free(teller, "also failed", list_text(json_object_get(result, "also_failed"), SIZE_MAX));
	tell(teller, "known bug", member_text(result, "known_bug"));
	if (went_wrong)
		tell_and_free(teller, "sink",
			      device_label(member_text(result, "sink"), member_text(result, "sink_id")));
	if (runs > 1)
		tell_and_free(
			teller, "runs",
			xasprintf("%lld, of which %lld failed", runs, member_number(result, "failures", 0)));
	tell_verdicts(teller, json_object_get(result, "verdicts"));
	tell_retries(teller, json_object_get(result, "retries"));
	tell_parallel(teller, result);
	if (overflows)
		tell_and_free(teller, "overflows", xasprintf("%lld", overflows));
	if (member_number(result, "losses", 0))
		tell_and_free(teller, "losses", xasprintf("%lld", member_number(result, "losses", 0)));
	tell_and_free(teller, "unchecked", list_text(json_object_get(result, "unchecked"), SIZE_MAX));
	tell_each(teller, "detail", json_object_get(result, "details"));
	tell_each(teller, "kernel", json_object_get(result, "kernel_log"));
	tell(teller, "evidence", member_text(result, "evidence"));
	if (went_wrong) {
		tell(teller, "repeat", member_text(repeat, "csroute"));
		tell(teller, "with perf", member_text(repeat, "perf"));
	}
}

static char *port_label(const json_t *link, const char *end, const char *port)
{
	json_int_t number = member_number(link, port, -1);

	return number < 0 ? xstrdup(member_text(link, end))
			  : xasprintf("%s %s:%lld", member_text(link, end), port, number);
}

char *link_label(const json_t *link)
{
	autofree char *from = port_label(link, "from", "out"), *to = port_label(link, "to", "in");

	return xasprintf("%s -> %s", from, to);
}

void suspect_facts(const json_t *suspect, fact_visitor *visit, void *context)
{
	struct teller teller = { visit, context };
	const json_t *devices = json_object_get(suspect, "devices"), *ids = json_object_get(suspect, "ids");
	const json_t *links = json_object_get(suspect, "links");

	for (size_t i = 0; i < json_array_size(devices); i++)
		tell_and_free(teller, "device", device_label(element_text(devices, i), element_text(ids, i)));
	for (size_t i = 0; i < json_array_size(links); i++)
		tell_and_free(teller, "link", link_label(json_array_get(links, i)));
	tell_and_free(teller, "explains",
		      list_text(json_object_get(suspect, "explains"), EXPLAINED_TESTS_SHOWN));
}

bool result_proves_no_data(const json_t *result)
{
	const json_t *stages = json_object_get(result, "unchecked");

	for (size_t i = 0; i < json_array_size(stages); i++)
		if (strcmp(element_text(stages, i), "data") == 0)
			return true;
	return false;
}
