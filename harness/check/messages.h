// SPDX-License-Identifier: GPL-2.0-or-later
/* An STM's trace, held against the messages that it was given. */
#pragma once

#include "harness/capture/capture.h"
#include "harness/test/evidence.h"
#include "harness/test/facts.h"
#include "harness/test/outcome.h"
#include "harness/workload/messages.h"

struct stm_channel_facts {
	long long first;
};

struct stm_facts {
	long long trace_id, messages;
	VEC(struct stm_channel_facts) writers;
	char *refused; /* the first request that the driver refused, and its reason */
	long long read_errno;
};

extern const struct fact_table stm_facts_table;

static inline struct stm_facts *stm_facts_of(const struct evidence *evidence)
{
	return evidence_own_facts(evidence, &stm_facts_table);
}

/* The stages from data to timestamps, for a fragment that has to hold each message once. */
bool messages_check(const struct fragment *fragment, const struct stm_facts *facts, uint64_t seed,
		    struct outcome *outcome);
