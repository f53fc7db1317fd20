// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Which trace IDs came into a sink between two readings of it. That is all that can be asked of a TPDM's
 * data, since no description of a TPDA's packets is public.
 */
#pragma once

#include "harness/test/evidence.h"
#include "harness/test/facts.h"
#include "harness/test/outcome.h"

struct sender_facts {
	char *name;
	long long trace_id; /* zero if the driver does not show it */
	bool starts_with_itnoc;
	long long refusal; /* the errno with which its route did not open */
};

/* What a reading has to show of its sender. */
enum arrival {
	ARRIVAL_UNASKED, /* it was not stimulated, and may send events of its own */
	ARRIVAL_DUE,     /* it was stimulated */
	ARRIVAL_CLOSED,  /* its route has been closed */
	ARRIVAL_ALONE,   /* as ARRIVAL_DUE, and a CTCU keeps every other ID out */
};

struct reading_facts {
	char *file, *sink, *moment;
	long long sender; /* its index */
	enum arrival arrival;
	long long read_errno;
};

struct arrival_facts {
	VEC(struct sender_facts) senders;
	VEC(struct reading_facts) readings;
};

extern const struct fact_table arrival_facts_table;

static inline struct arrival_facts *arrival_facts_of(const struct evidence *evidence)
{
	return evidence_own_facts(evidence, &arrival_facts_table);
}

/* The stage start. */
bool judge_refusals(const struct arrival_facts *facts, struct outcome *outcome);
/* That, each reading, and then the observations, at the stage sysfs. */
void judge_arrivals(const struct evidence *evidence, struct outcome *outcome);
