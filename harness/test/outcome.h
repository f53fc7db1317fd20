// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * What a judge concludes. The first complaint stands, with two exceptions that any later failure replaces:
 * loss that the hardware or the kernel flagged, and a symptom that turns out to be a known bug. So neither
 * can hide anything else.
 */
#pragma once

#include "base/cpus.h"
#include "harness/test/stage.h"
#include "harness/test/symptom.h"

/* Loss that a healthy board has too, and says so. It is the only reason to record again. */
enum flagged_loss {
	LOSS_NONE,
	LOSS_TRACER_OVERFLOW, /* the trace holds an overflow packet */
	LOSS_SINK_FULL,       /* an AUX record has a flag for it, or records were lost */
};

/* A symptom after which the judge went on. It has no say in the verdict until the table has been asked. */
struct sighting {
	struct symptom symptom;
	enum stage stage;
	char message[256];
};

/* All zero is a pass. It points to nothing on the heap, so a test's process can hand it back as it is. */
struct outcome {
	enum verdict verdict;
	enum stage stage;
	char message[1024];
	char reason[160]; /* of a skip */
	enum skip_kind skip_kind;
	enum flagged_loss loss;
	bool inconclusive; /* the situation that the test is about did not arise */

	struct symptom failure_symptom;           /* what the failure above looks like, if the judge said */
	struct sighting sightings[SYMPTOM_KINDS]; /* the first of each kind, in order */
	size_t sighting_count;
	unsigned situations;

	/* Part of an error message that the test asks for, and that is therefore no alarm. */
	const char *provoked_line;
	bool provokes_errors; /* so a driver may log any, though it may not WARN() */

	struct stage_set unchecked;
	enum skip_kind unchecked_kinds[STAGES];
	struct stage_set also_failed; /* besides `stage` */
	struct cpus failing_cpus;     /* of a test that has several */

	size_t detail_count, details_size;
	char details[8192]; /* strings, one after the other */
};

/* Whether a judge should go on: nothing has been found but flagged loss or sightings. */
bool outcome_is_open(const struct outcome *outcome);

/* These return false, so that a check can end with `return outcome_fail(...)`. */
bool outcome_fail(struct outcome *outcome, enum stage stage, const char *format, ...) PRINTF(3);
bool outcome_error(struct outcome *outcome, enum stage stage, const char *format, ...) PRINTF(3);
/* `reason` is short and constant. The first three skip as evidence_skip() and its relatives do. */
bool outcome_skip(struct outcome *outcome, const char *reason);
bool outcome_needs(struct outcome *outcome, const char *reason);
bool outcome_not_applicable(struct outcome *outcome, const char *reason);
bool outcome_skip_as(struct outcome *outcome, enum skip_kind kind, const char *reason);
/* All that was recorded is right, but what the test is about did not happen this time. */
bool outcome_skip_by_chance(struct outcome *outcome, const char *reason);
/*
 * `verdict` is what the loss comes to if it outlasts the retries. It is a skip only for an overflow in code
 * that is not ours, which says nothing against the board and which no retry can cure.
 */
bool outcome_flagged_loss(struct outcome *outcome, enum flagged_loss loss, enum verdict verdict,
			  enum stage stage, const char *format, ...) PRINTF(5);
/* Something is wrong that does not keep the judge from going on. */
bool outcome_saw(struct outcome *outcome, struct symptom symptom, enum stage stage, const char *format, ...)
	PRINTF(4);
/* Says what the failure that was just found looks like. */
void outcome_classify(struct outcome *outcome, struct symptom symptom);
/* Takes back the complaint, so that the outcome is a pass with the same details and sightings. */
void outcome_withdraw(struct outcome *outcome);
/* Notes that the complaint just made is only of a recording that was too short to show anything. */
bool outcome_inconclusive(struct outcome *outcome);
/* Takes in what was concluded about one of several CPUs. */
void outcome_add_cpu(struct outcome *outcome, int cpu, const struct outcome *of_cpu);
/*
 * For the checks that follow every test, whatever its judge said. This one replaces a skip too, and is added
 * to a failure that came first.
 */
void outcome_add_failure(struct outcome *outcome, enum verdict verdict, enum stage stage,
			 const char *message);

void outcome_detail(struct outcome *outcome, const char *format, ...) PRINTF(2);
/* One check could not be made. The first is for SKIP_UNTESTED. */
void outcome_unchecked(struct outcome *outcome, enum stage stage);
void outcome_unchecked_as(struct outcome *outcome, enum skip_kind kind, enum stage stage);

/* Adds the verdict and what explains it to a result. */
void outcome_report(const struct outcome *outcome, json_t *result);
/* Only the part of that which tells of the checks that were not made. */
void outcome_report_unchecked(const struct outcome *outcome, json_t *result);
