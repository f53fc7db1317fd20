// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * All that a case's record() leaves for its judge(): facts, and files. On the board the files live in memory
 * until the evidence is saved; judge() cannot tell the difference. The evidence owns every string in it.
 */
#pragma once

#include "harness/test/facts.h"
#include "harness/test/observation.h"
#include "results/results.h"

struct outcome;
struct test_case;

#define MAIN_TRIAL "main"
#define WORKLOAD_FILE "workload"
#define INSTRUCTIONS_FILE "repeat.txt"
#define STEPS_FILE "steps.txt"

enum refused_step {
	REFUSED_OPEN,
	REFUSED_FILTER,
	REFUSED_MAP,
	REFUSED_ENABLE, /* the ioctl that starts or stops the event */
	REFUSED_ENABLE_SOURCE,
	REFUSED_READ, /* of the sink's file in /dev */
};

extern const char *const refused_step_names[];

/* Why the kernel would not record, with the limits that may explain it. */
struct refusal {
	enum refused_step step;
	long long errnum;
	long long aux_size, locked_limit;
	char *paranoid;
	int cpu;
	long long events_open; /* on other CPUs, before this one */
};

enum binding {
	BIND_TASK_ON_CPU, /* so that a route the kernel cannot build is an error, not silence */
	BIND_TASK,        /* perf's --per-thread */
	BIND_CPU,         /* perf's -C: the sink drains only when we say so */
};

struct route_facts {
	int cpu;
	char *source, *sink;
	char *sink_used; /* NULL if the kernel does not say */
	long long seed, pid;
};

struct workload_facts {
	long long version, steps, bursts, pace;
};

/* One recording of the workload through CoreSight. */
struct trial_facts {
	char *label;
	char *file;
	char *precedes; /* the label of the trial that this one measured for, or was too short to be */
	bool is_calibration;
	enum binding binding;
	VEC(struct route_facts) routes;
	bool sink_named, with_kernel, snapshot;
	long long capacity;
	struct workload_facts workload;

	struct refusal *refusal; /* NULL if the kernel accepted it */
	long long bytes, flags, lost_records, aux_size;
	long long aux_peak; /* the most that the AUX buffer held; zero if unknown */
	char *sysfs_user;   /* a source that sysfs mode had enabled across the route */
	long long
		other_trace_id; /* of a source without a CPU that wrote to the same sink; zero if none did */
	bool spun;              /* the task made no progress until its event was disabled */
};

/* One event of a PMU that writes to memory by itself, as SPE and PTT do. */
struct pmu_recording_facts {
	char *label, *file, *pmu, *terms;
	struct refusal *refusal;
	long long rounds, wakeup_bytes; /* of a sampled loop */
};

/* The loop that SPE sampled. */
struct sampled_facts {
	long long version, period;
	char *loop;
	uint64_t code, data;
	bool counts_instructions; /* and not micro-operations */
};

struct tool_facts {
	char *name, *complaint;
	long long status;
};

/* An earlier attempt at the test, which lost trace and said so. */
struct retry_facts {
	long long seed;
	char *stage, *message;
};

struct log_line {
	long long level;
	char *text;
};

/* What the kernel logged during the test. */
struct log_facts {
	bool readable;
	VEC(struct log_line) lines;
	long long omitted; /* harmless lines that were read, and not kept */
	long long lost;    /* lines that the kernel overwrote before they could be read */
};

/* What the table of known bugs goes by. Evidence from before these were kept has none of them. */
struct software_facts {
	char *kernel, *perf;      /* their releases; perf's only if the test ran it */
	name_list declared_bugs;  /* --expect says that these are not fixed here, whatever the release */
	name_list quiet_checkers; /* the stages of the kernel's checkers that no longer report */
};

struct repeat_commands {
	char *csroute, *perf;
};

struct attachment {
	char *name;
	int fd;
};

struct evidence {
	const struct test_case *test_case;
	char *version, *name;
	int cpu;
	char *source, *sink, *sink_id, *variant;
	long long seed, overflows, losses;
	struct repeat_commands repeat;
	VEC(struct retry_facts) retries;
	name_list recorded_with; /* the tests that recorded at the same time as one that failed */
	char *alone; /* the verdict that it then got by itself, if that was no failure of the same kind */

	/* With either of these, the judge is not asked. */
	char *skip, *error;
	enum skip_kind skip_kind;
	bool left_out; /* the skip follows from the user's options */
	char *damage;  /* what is wrong with the saved facts */
	char *not_restored;
	struct log_facts kernel_log;
	struct software_facts software;

	bool redacted; /* it is the copy for the console, with the workload's own trace and no more */
	name_list saved_details; /* in such a copy: what only the whole trace shows */

	VEC(struct trial_facts *) trials;
	VEC(struct pmu_recording_facts) recordings;
	struct sampled_facts *sampled;
	VEC(struct tool_facts) tools;
	observation_list observations;
	void *own_facts; /* all zero at first; see CASE_FACTS() */

	VEC(struct attachment) files;

	/* What the judge said while the case was recording, when there were so many trials. It is not saved.
	 */
	struct outcome *early_outcome;
	size_t trials_judged_early;
};

struct evidence *evidence_create(const struct test_case *test_case);
void evidence_free(struct evidence *evidence);

/* The facts, as evidence.json holds them. */
json_t *evidence_to_json(const struct evidence *evidence);
/* Those of them that a result repeats: which test it was, and which attempt. */
json_t *evidence_identity(const struct evidence *evidence);
/* The inverse of evidence_to_json(), without the files. Facts that are missing or wrong are noted in
 * `damage`. */
struct evidence *evidence_read_facts(const struct test_case *test_case, const json_t *json);
/* The same for the case that `json` names. NULL for another format or an unknown case. */
struct evidence *evidence_from_json(const json_t *json, struct error *error);

/*
 * Each ends the test without judge() being asked, and gives false. A skip's reason is short and constant. The
 * first three skip as SKIP_UNTESTED, SKIP_UNMET_NEED and SKIP_NOT_APPLICABLE.
 */
bool evidence_skip(struct evidence *evidence, const char *reason);
bool evidence_needs(struct evidence *evidence, const char *reason);
bool evidence_not_applicable(struct evidence *evidence, const char *reason);
/* For what the user has ruled out, which is no gap in the run. */
bool evidence_leave_out(struct evidence *evidence, const char *reason);
bool evidence_skip_as(struct evidence *evidence, enum skip_kind kind, const char *reason);
bool evidence_error(struct evidence *evidence, const char *format, ...) PRINTF(2);
bool evidence_is_abandoned(const struct evidence *evidence);
bool evidence_is_variant(const struct evidence *evidence, const char *variant);

/* Both give NULL if there is none of that label. */
struct trial_facts *evidence_trial(const struct evidence *evidence, const char *label);
struct pmu_recording_facts *evidence_recording(const struct evidence *evidence, const char *label);

/* What a tool of that name printed, for the caller to free. */
char *evidence_tool_output(const struct evidence *evidence, const char *name);

/* An empty file that takes the place of any of that name. The evidence owns the descriptor. */
int evidence_add_file(struct evidence *evidence, const char *name);
int evidence_add_bytes(struct evidence *evidence, const char *name, const void *bytes, size_t size);
/* The same for a file that exists already. `fd` stays the caller's. */
int evidence_share_file(struct evidence *evidence, const char *name, int fd);
void evidence_rename_file(struct evidence *evidence, const char *name, const char *new_name);
/* -1 if there is none. */
int evidence_file(const struct evidence *evidence, const char *name);
/* A path by which this process and its children can open the file, for the caller to free. */
char *evidence_path(const struct evidence *evidence, const char *name);
/* NUL-terminated, for the caller to free. NULL if there is none. */
char *evidence_read(const struct evidence *evidence, const char *name, size_t *size);

/* The case's own facts. It aborts unless `table` is the one that describes them. */
void *evidence_own_facts(const struct evidence *evidence, const struct fact_table *table);

/* Defines a case's `facts_table`, and facts_of(), which gives its facts with their type. */
#define CASE_FACTS(type, ...)                                                                                \
	static const struct fact_table facts_table;                                                          \
	static inline __typeof__(type) *facts_of(const struct evidence *evidence)                            \
	{                                                                                                    \
		return evidence_own_facts(evidence, &facts_table);                                           \
	}                                                                                                    \
	static const struct fact_table facts_table = FACT_TABLE(type, __VA_ARGS__)
