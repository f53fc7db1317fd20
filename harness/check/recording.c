// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/check/recording.h"

#include <string.h>

/* So that edited evidence cannot keep the predictor busy for hours. Only a trial of a huge sink has more. */
#define MAX_STEPS_WITHOUT_TRACE (1 << 20)
#define MAX_STEPS (1 << 30)

struct pass {
	const struct recording *recording;
	const struct trace_visitor *visitor;
};

static bool workload_is_known(const struct workload_facts *workload)
{
	return workload->version == WORKLOAD_VERSION && workload->pace >= 0 && workload->pace < PACES &&
	       workload->steps > 0 && workload->bursts > 0 && workload->bursts <= MAX_STEPS / workload->steps;
}

bool recording_open(struct recording *recording, const struct evidence *evidence, const char *label,
		    struct outcome *outcome)
{
	const struct trial_facts *facts = evidence_trial(evidence, label);
	struct error error;

	*recording = (struct recording){ .facts = facts };
	if (!facts || !facts->routes.count || !workload_is_known(&facts->workload))
		return outcome_error(outcome, STAGE_EVIDENCE,
				     "no recording '%s' of a workload that this csroute knows", label);
	recording->whole_cpu = facts->binding == BIND_CPU;
	recording->hops = facts->binding == BIND_TASK && facts->routes.count > 1;
	recording->lanes = facts->binding == BIND_TASK ? 1 : facts->routes.count;
	if (facts->refusal)
		return true;

	const char *file = facts->file;
	autofree char *path = evidence_path(evidence, file);

	recording->image = evidence_read(evidence, WORKLOAD_FILE, &recording->image_size);
	if (!recording->image)
		return outcome_error(outcome, STAGE_EVIDENCE, "the workload's image is missing");
	recording->capture = capture_open(path, &error);
	if (!recording->capture) {
		size_t skipped = strncmp(error.text, path, strlen(path)) == 0 ? strlen(path) : 0;

		return outcome_error(outcome, STAGE_EVIDENCE, "%s%s%s", file, skipped ? "" : ": ",
				     error.text + skipped);
	}
	if (recording->capture->problems.count)
		return outcome_error(outcome, STAGE_EVIDENCE, "%s: %s", file,
				     recording->capture->problems.items[0]);

	struct workload workload = recording_workload(recording, 0);

	if ((uint64_t)workload.steps * workload.bursts * recording->lanes >
	    MAX_STEPS_WITHOUT_TRACE + recording_bytes(recording))
		return outcome_error(outcome, STAGE_EVIDENCE,
				     "%s is far too short for a workload of %u steps", file,
				     workload.steps * workload.bursts);
	for (size_t i = 0; i < facts->routes.count; i++)
		if (!recording_tracer(recording, recording_cpu(recording, i)))
			return outcome_error(outcome, STAGE_EVIDENCE, "%s describes no tracer on CPU %d",
					     file, recording_cpu(recording, i));
	return true;
}

void recording_close(struct recording *recording)
{
	capture_close(recording->capture);
	free(recording->image);
}

uint64_t recording_bytes(const struct recording *recording)
{
	uint64_t bytes = 0;

	vec_for(fragment, &recording->capture->fragments)
		bytes += fragment->size;
	return bytes;
}

int recording_cpu(const struct recording *recording, size_t route)
{
	return recording->facts->routes.items[route].cpu;
}

const struct tracer *recording_tracer(const struct recording *recording, int cpu)
{
	vec_for(tracer, &recording->capture->tracers)
		if (tracer->cpu == cpu)
			return tracer;
	return NULL;
}

const struct tracer *recording_tracer_in(const struct recording *recording, size_t lane,
					 const struct fragment *fragment)
{
	int cpu = recording->hops ? fragment->cpu : recording_cpu(recording, lane);

	/* Raw trace has no IDs, so each CPU has a buffer of its own. */
	if (recording->lanes > 1 && !fragment->formatted && fragment->cpu != cpu)
		return NULL;
	return recording_tracer(recording, cpu);
}

struct workload recording_workload(const struct recording *recording, size_t lane)
{
	const struct trial_facts *facts = recording->facts;

	return (struct workload){ .seed = facts->routes.items[lane].seed,
				  .steps = facts->workload.steps,
				  .bursts = facts->workload.bursts,
				  .pace = facts->workload.pace };
}

static uint32_t read_code(void *context, uint64_t address, uint8_t *bytes, uint32_t size)
{
	const struct recording *recording = ((const struct pass *)context)->recording;
	uint64_t offset = address - WORKLOAD_BASE;

	if (is_kernel_address(address) && recording->read_kernel)
		return recording->read_kernel(recording->kernel, address, bytes, size);
	if (offset >= recording->image_size)
		return 0;
	if (size > recording->image_size - offset)
		size = recording->image_size - offset;
	memcpy(bytes, recording->image + offset, size);
	return size;
}

static void forward(void *context, const struct element *element)
{
	const struct pass *pass = context;

	pass->visitor->element(pass->visitor->context, element);
}

static void retire(struct etm_decoder *decoder, struct etm_counts *counts)
{
	if (!decoder)
		return;

	const struct etm_counts *more = etm_decoder_counts(decoder);

	counts->bytes += more->bytes;
	counts->unsynced_bytes += more->unsynced_bytes;
	for (int kind = 0; kind < PACKET_KINDS; kind++)
		counts->packets[kind] += more->packets[kind];
	etm_decoder_close(decoder);
}

/* An erratum's workaround opens every TRBE fragment with 256 such bytes, which are no trace out of sync. */
static struct fragment without_padding(struct fragment fragment)
{
	for (; !fragment.formatted && fragment.size > 1 && *fragment.bytes == TRBE_PADDING; fragment.size--) {
		fragment.bytes++;
		fragment.offset++;
	}
	return fragment;
}

bool recording_decode(const struct recording *recording, size_t lane, const struct trace_visitor *visitor,
		      struct etm_counts *counts, struct error *error)
{
	struct pass pass = { recording, visitor };
	/* The predictor is a stricter judge of the program than OpenCSD's checks, and the same in every
	 * version. */
	struct etm_client client = { .read_code = read_code,
				     .element = forward,
				     .context = &pass,
				     .trust_program = true,
				     .code_is_fixed = true };
	const struct tracer *current = NULL;
	struct etm_decoder *decoder = NULL;

	vec_for(fragment, &recording->capture->fragments) {
		const struct tracer *tracer = recording_tracer_in(recording, lane, fragment);

		if (!tracer && !recording->hops)
			continue;
		visitor->fragment(visitor->context, fragment);
		if (!fragment->size || !tracer)
			continue;
		if (tracer != current) {
			retire(decoder, counts);
			current = tracer;
			decoder = etm_decoder_open(tracer, fragment->formatted, &client, error);
			if (!decoder)
				return false;
		}

		struct fragment trimmed = without_padding(*fragment);

		etm_decode(decoder, &trimmed);
	}
	retire(decoder, counts);
	return true;
}
