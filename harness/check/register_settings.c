// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Nothing public says which bits a given TPDM implements. So a bit that never changes is taken for an absent
 * one, and only a bit that changes and then differs from the setting is wrong.
 */
#include "harness/check/register_settings.h"

#include <string.h>

#include "harness/check/observation_check.h"

static const struct fact_table field_table =
	FACT_TABLE(struct field_facts, FACT(struct field_facts, name), FACT(struct field_facts, written),
		   FACT(struct field_facts, seen), FACT(struct field_facts, may_be_absent));

const struct fact_table register_facts_table = FACT_TABLE(
	struct register_facts, FACT(struct register_facts, device),
	FACT_OF(FACT_LIST, struct register_facts, fields, .table = &field_table, .optional = true),
	FACT(struct register_facts, no_access, .optional = true), FACT(struct register_facts, refusal));

static bool parse(const char *text, uint64_t values[SETTING_ROUNDS])
{
	for (int round = 0; round < SETTING_ROUNDS; round++) {
		char *end;

		values[round] = strtoull(text, &end, 0);
		if (end == text)
			return false;
		text = end;
	}
	return true;
}

/* The lowest bit of the lane's number lands in the field's highest, and the others are lost. */
static bool is_unshifted_lane(const struct field_facts *field, const uint64_t *written, const uint64_t *seen)
{
	bool is = strcmp(field->name, BYTE_LANE_FIELD) == 0;

	for (int round = 0; round < SETTING_ROUNDS; round++)
		is &= seen[round] == (written[round] & 1) << 4;
	return is;
}

static void check_field(const char *device, const struct field_facts *field, struct outcome *outcome)
{
	uint64_t written[SETTING_ROUNDS], seen[SETTING_ROUNDS], moved = 0, wrong = 0;

	if (!parse(field->written, written) || !parse(field->seen, seen)) {
		outcome_error(outcome, STAGE_EVIDENCE, "the evidence lacks values of %s", field->name);
		return;
	}
	for (int round = 0; round < SETTING_ROUNDS; round++) {
		moved |= seen[round] ^ seen[0];
		wrong |= seen[round] ^ written[round];
	}

	autofree char *message = xasprintf("%s of %s was set to %s in turn, and the register held %s",
					   field->name, device, field->written, field->seen);

	if (wrong && is_unshifted_lane(field, written, seen)) {
		outcome_saw(outcome, (struct symptom){ .kind = SYMPTOM_UNSHIFTED_BYTE_LANE }, STAGE_REGISTERS,
			    "%s", message);
	} else if (moved & wrong) {
		outcome_fail(outcome, STAGE_REGISTERS, "%s", message);
	} else if (!moved && !field->may_be_absent) {
		outcome_detail(outcome, "%s: the hardware lacks it, or the driver never writes it", message);
		outcome_unchecked_as(outcome, SKIP_NOT_APPLICABLE, STAGE_REGISTERS);
	}
}

void judge_register_settings(const struct evidence *evidence, struct outcome *outcome)
{
	const struct register_facts *facts = register_facts_of(evidence);

	if (facts->refusal) {
		outcome_fail(outcome, STAGE_START, "the drivers refused to open a route through %s: %s",
			     facts->device, strerror((int)facts->refusal));
		return;
	}
	judge_observations(evidence, STAGE_SETTINGS, outcome);
	if (facts->no_access) {
		outcome_detail(outcome, "the registers were not read: %s", facts->no_access);
		outcome_unchecked_as(outcome, SKIP_UNMET_NEED, STAGE_DEV_MEM);
	} else if (!facts->fields.count) {
		outcome_error(outcome, STAGE_EVIDENCE, "the evidence holds no register");
	}
	vec_for(field, &facts->fields)
		if (outcome_is_open(outcome))
			check_field(facts->device, field, outcome);
}
