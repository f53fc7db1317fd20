// SPDX-License-Identifier: GPL-2.0-or-later
/* Settings in sysfs, each written with a few values, against what the file and the register then held. */
#pragma once

#include "harness/test/evidence.h"
#include "harness/test/facts.h"
#include "harness/test/outcome.h"

/* Each bit goes both ways. */
#define SETTING_ROUNDS 3
#define BYTE_LANE_FIELD "dsb_mode bits 8:4"

/* The values of a field, with that of each round in one word, separated by spaces. */
struct field_facts {
	char *name;
	char *written, *seen;
	bool may_be_absent; /* many parts implement only the first registers of an array */
};

struct register_facts {
	char *device;
	VEC(struct field_facts) fields;
	char *no_access;   /* why the registers could not be read */
	long long refusal; /* the errno with which the route did not open */
};

extern const struct fact_table register_facts_table;

static inline struct register_facts *register_facts_of(const struct evidence *evidence)
{
	return evidence_own_facts(evidence, &register_facts_table);
}

void judge_register_settings(const struct evidence *evidence, struct outcome *outcome);
