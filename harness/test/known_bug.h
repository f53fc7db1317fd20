// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The bugs in the kernel and in perf that a healthy board shows. known_bugs.c has one record for each, and
 * docs/known-bugs.md explains them. harness/run/excuse.c applies the signatures, and spoilers.c the rest.
 */
#pragma once

#include "harness/test/action.h"
#include "harness/test/observation.h"
#include "harness/test/symptom.h"

/* Something that a judge saw. */
struct symptom_signature {
	struct symptom symptom;
	const char *sink; /* optional: a ksh pattern for the start of the kernel's name for the test's sink */
	bool needs_report;        /* it counts only beside one of the bug's reports in the kernel's log */
	enum situation situation; /* optional */
};

/* A wrong answer of the drivers. */
struct answer_signature {
	enum observation_kind kind;
	enum moment moment;
	const char *subject; /* optional */
	/* Optional: whether the bug accounts for all of the difference, on these devices. */
	bool (*fits)(const struct observation *answer, const observation_list *all);
	bool needs_report; /* as for a symptom */
};

enum report_kind {
	REPORT_NONE,
	REPORT_LINE,            /* one line that is part of no longer report */
	REPORT_WARNING,         /* WARN() */
	REPORT_IRQ_UNSAFE_LOCK, /* by lockdep */
	REPORT_ATOMIC_SLEEP,    /* by lockdep or CONFIG_DEBUG_ATOMIC_SLEEP */
	REPORT_BAD_ACCESS,      /* by KASAN */
	REPORT_BAD_SHIFT,       /* by UBSAN */
};

/* A report in the kernel's log. All but the kind are optional. */
struct report_signature {
	enum report_kind kind;
	const char *heading; /* a shell pattern for its first line */
	const char *lock;    /* a shell pattern for the line that names the lock being taken, and where */
	const char *call_trace[2]; /* functions in its own call trace */
	const char *mentions;      /* a function in any of its stacks */
	enum situation situation;
};

/* A breach of the hardware's rules. Only the virtual board sees these, and its launcher matches them. */
struct breach_signature {
	const char *rule, *cause;
	const char *function;    /* optional: a shell pattern for any function in the call chain */
	unsigned offset;         /* optional: of the register */
	const char *device;      /* optional: a shell pattern for its node in the device tree */
	unsigned more_registers; /* of the same family, at the next offsets */
};

/* A failure in an experiment of `csroute-vboard --explore`, which matches these. Both are extended shell
 * patterns. */
struct finding_signature {
	const char *line;    /* of the experiment */
	const char *failure; /* as the check prints it */
};

/* What later tests lose, from the least to the most. */
enum spoilage {
	SPOILS_NOTHING,
	SPOILS_CHECKERS,  /* lockdep turns itself off */
	SPOILS_UNLOADING, /* modules stay pinned */
	SPOILS_HELPER,    /* a helper stays enabled; its routes still trace */
	SPOILS_ROUTE,     /* no route through the device traces until the next boot */
	SPOILS_MACHINE,   /* the kernel panics */
};

extern const char *const spoilage_names[];

enum program {
	PROGRAM_LINUX,
	PROGRAM_PERF,
};

#define MAX_RELEASES 4
#define MAX_SIGNATURES 6

struct known_bug {
	const char *name;
	const char *summary; /* the reason on its xfail line */
	/* The series whose source has it, and those from before it came. */
	const char *found_in[MAX_RELEASES], *absent_from[MAX_RELEASES];
	/* As release_includes() takes them: the first releases that are known to have the fix. */
	const char *fixed_in[MAX_RELEASES];
	const char *fix;
	enum program program;
	bool by_chance; /* the same test meets it in one run and not in the next, so that is no regression */

	/* Any one of these is the bug. */
	struct symptom_signature symptom;
	struct answer_signature answers[MAX_SIGNATURES];
	struct report_signature reports[MAX_SIGNATURES];
	struct breach_signature breaches[MAX_SIGNATURES];
	struct finding_signature findings[MAX_SIGNATURES];

	enum spoilage spoils;
	unsigned met_by; /* if it spoils, or could make a kernel panic: any of these actions meets it */
	enum device_kind met_on; /* on a route with such a device or helper; KIND_OTHER for any route */
};

/* It ends with a record that has no name. */
extern const struct known_bug known_bugs[];

/* In any letter case. NULL if there is none. */
const struct known_bug *known_bug_find(const char *name);
/* Whether that release of the bug's program is known to have the fix. One that is NULL or unreadable is not.
 */
bool known_bug_is_fixed(const struct known_bug *bug, const char *release);
/* False only if that release is known to have the fix, or to be from before the bug. */
bool known_bug_may_be_in(const struct known_bug *bug, const char *release);
