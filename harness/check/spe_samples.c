// SPDX-License-Identifier: GPL-2.0-or-later
/* docs/spe-and-ptt.md gives the reasons for the tolerances. */
#include "harness/check/spe_samples.h"

#include <inttypes.h>
#include <linux/perf_event.h>

#define INSTRUCTION_SIZE 4
#define INSTRUCTIONS_TOLERANCE 1.25
#define MICRO_OPERATIONS_TOLERANCE 2.0
#define ONE_OPERATION_TOLERANCE 4.0

static bool read_setting(struct spe_samples *samples, const struct evidence *evidence,
			 struct outcome *outcome)
{
	const struct sampled_facts *setting = evidence->sampled;

	if (!setting || setting->period <= 0)
		return outcome_error(outcome, STAGE_EVIDENCE, "the evidence does not say what was sampled");
	if (setting->version != SAMPLED_VERSION)
		return outcome_error(outcome, STAGE_EVIDENCE,
				     "the evidence is of workload version %lld, and this csroute has %d",
				     setting->version, SAMPLED_VERSION);
	samples->period = setting->period;
	samples->counts_instructions = setting->counts_instructions;
	samples->code = setting->code;
	samples->data = setting->data;
	return true;
}

static bool retired(const struct spe_record *record)
{
	return (record->events & (SPE_EVENT_RETIRED | SPE_EVENT_EXCEPTION)) == SPE_EVENT_RETIRED;
}

static bool read_fragment(struct spe_samples *samples, const struct fragment *fragment,
			  struct outcome *outcome)
{
	struct spe_reader reader = { .bytes = fragment->bytes,
				     .size = fragment->size,
				     .ragged = fragment->flags & PERF_AUX_FLAG_PARTIAL };
	const char *file = samples->facts->file;
	struct spe_record record;

	samples->bytes += fragment->size;
	samples->flags |= fragment->flags;
	while (spe_next(&reader, &record)) {
		if (retired(&record))
			vec_push(&samples->records, record);
		else
			samples->unretired++;
	}
	if (reader.errors)
		return outcome_fail(outcome, STAGE_PACKETS, "%s: a bad packet at file offset %#" PRIx64, file,
				    fragment->offset + reader.first_error);
	return reader.ragged || !reader.partial ||
	       outcome_fail(outcome, STAGE_PACKETS,
			    "%s: the bytes from file offset %#" PRIx64
			    " hold a cut record, yet the kernel reports no loss",
			    file, fragment->offset);
}

bool spe_samples_load(struct spe_samples *samples, const struct evidence *evidence, const char *label,
		      const struct sampled_loop *loop, struct outcome *outcome)
{
	*samples = (struct spe_samples){ .facts = evidence_recording(evidence, label), .loop = loop };

	struct capture *capture = pmu_recording_load(evidence, label, CAPTURE_SPE, outcome);

	if (!capture)
		return false;

	bool loaded = read_setting(samples, evidence, outcome);

	samples->midr = capture->midr;
	vec_for(fragment, &capture->fragments)
		loaded = loaded && read_fragment(samples, fragment, outcome);
	capture_close(capture);
	return loaded;
}

void spe_samples_free(struct spe_samples *samples)
{
	vec_free(&samples->records);
}

/* These three give the stage at which the sample is wrong, or STAGE_NONE. */

static enum stage check_address(const struct spe_samples *samples, const struct spe_record *record,
				const struct sampled_instruction *instruction, struct error *what)
{
	uint64_t expected = samples->data + instruction->offset;

	if (!(record->fields & SPE_HAS_DATA_ADDRESS))
		error_set(what, "has no data address; expected %#" PRIx64, expected);
	else if (record->data_address != expected)
		error_set(what,
			  "has the data address %#" PRIx64 "; expected %#" PRIx64 " (bits %#" PRIx64
			  " differ)",
			  record->data_address, expected, record->data_address ^ expected);
	else
		return STAGE_NONE;
	return STAGE_ADDRESS;
}

static enum stage check_branch(const struct spe_record *record, const struct sampled_instruction *instruction,
			       struct error *what)
{
	uint64_t target = record->pc + (int64_t)instruction->offset * INSTRUCTION_SIZE;
	bool taken = !(record->events & SPE_EVENT_NOT_TAKEN);

	if (instruction->course != COURSE_EITHER && taken != (instruction->course == COURSE_JUMPS))
		error_set(what, "is marked as %s",
			  taken ? "taken, and never is" : "not taken, and always is");
	else if (taken && (record->fields & SPE_HAS_TARGET) && record->target != target)
		error_set(what, "has the target %#" PRIx64 "; expected %#" PRIx64, record->target, target);
	else
		return STAGE_NONE;
	return STAGE_BRANCH;
}

static enum stage check_sample(const struct spe_samples *samples, const struct spe_record *record,
			       struct error *what)
{
	uint64_t offset = record->pc - samples->code, place = offset / INSTRUCTION_SIZE;
	uint64_t index = place - SAMPLED_PAUSE_INSTRUCTIONS;
	bool in_loop = index < samples->loop->count;

	/* Around the loop are the pause, and the one branch back to it. */
	if (offset % INSTRUCTION_SIZE || place > SAMPLED_PAUSE_INSTRUCTIONS + samples->loop->count ||
	    (in_loop && samples->loop->instructions[index].course == COURSE_UNREACHED)) {
		error_set(what, "is of no instruction that ran; the workload is at %#" PRIx64, samples->code);
		return STAGE_PC;
	}
	/* An instruction may be split, and one of its parts sampled. */
	if (!in_loop || (record->operation == SPE_OTHER && !samples->counts_instructions))
		return STAGE_NONE;

	const struct sampled_instruction *instruction = &samples->loop->instructions[index];

	if (record->operation != instruction->operation) {
		error_set(what, "(%s) has the operation '%s'; expected '%s'", instruction->text,
			  spe_operation_names[record->operation],
			  spe_operation_names[instruction->operation]);
		return STAGE_OPERATION;
	}
	if (record->operation == SPE_BRANCH)
		return check_branch(record, instruction, what);
	return record->operation == SPE_OTHER ? STAGE_NONE
					      : check_address(samples, record, instruction, what);
}

bool spe_check_each(const struct spe_samples *samples, struct outcome *outcome)
{
	enum stage stage = STAGE_NONE;
	struct error first, other;
	size_t wrong = 0;
	uint64_t pc = 0;

	vec_for(record, &samples->records) {
		enum stage problem = check_sample(samples, record, stage ? &other : &first);

		wrong += problem != STAGE_NONE;
		if (problem && !stage) {
			stage = problem;
			pc = record->pc;
		}
	}
	return !stage || outcome_fail(outcome, stage,
				      "%s: the sample at PC %#" PRIx64 " %s. %zu of %zu samples are wrong",
				      samples->facts->file, pc, first.text, wrong, samples->records.count);
}

static const char *shortfall_cause(const struct spe_samples *samples)
{
	uint64_t wakeup_bytes = samples->facts->wakeup_bytes;

	if (samples->flags & (PERF_AUX_FLAG_TRUNCATED | PERF_AUX_FLAG_PARTIAL))
		return "; the kernel reports lost data";
	if (samples->unretired > samples->records.count)
		return "; most samples lack the 'retired' event";
	if (wakeup_bytes && samples->bytes >= wakeup_bytes / 2)
		return "; sampling stops after each page until the buffer interrupt is handled, so see "
		       "whether "
		       "arm_spe_pmu's count in /proc/interrupts grows";
	return samples->flags & PERF_AUX_FLAG_COLLISION ? "; the kernel reports colliding samples" : "";
}

bool spe_check_count(const struct spe_samples *samples, enum spe_operation operation, struct outcome *outcome)
{
	bool all = operation == SPE_OPERATIONS;
	double tolerance = !all                           ? ONE_OPERATION_TOLERANCE
			   : samples->counts_instructions ? INSTRUCTIONS_TOLERANCE
							  : MICRO_OPERATIONS_TOLERANCE;
	double executed = (double)samples->facts->rounds * sampled_per_round(samples->loop, operation);
	double least = executed / (double)(samples->period + SPE_MEAN_JITTER) / tolerance;
	double most = executed / (double)samples->period * tolerance, seen = 0;
	const char *file = samples->facts->file;

	vec_for(record, &samples->records)
		seen += all || record->operation == operation;
	if (!samples->records.count && !samples->unretired)
		return outcome_fail(outcome, STAGE_DATA, "%s: the event was enabled, but no sample arrived",
				    file);
	return (seen >= least && seen <= most) ||
	       outcome_fail(outcome, STAGE_COUNT,
			    "%s: expected %.0f to %.0f %s%ssamples at a period of %" PRIu64 ", seen %.0f%s",
			    file, least, most, all ? "" : spe_operation_names[operation], all ? "" : " ",
			    samples->period, seen, seen < least && all ? shortfall_cause(samples) : "");
}
