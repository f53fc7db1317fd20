// SPDX-License-Identifier: GPL-2.0-or-later
/* A decoder knows the tracer only by its ID registers, so wrong ones spoil every capture. */
#include "harness/harness.h"

#define FIELD(value, high, low) ((value) >> (low) & ((2U << ((high) - (low))) - 1))
#define ONE_OF(a, b, c, d) (1U << (a) | 1U << (b) | 1U << (c) | 1U << (d))

enum id_register {
	IDR0,
	IDR1,
	IDR2,
	IDR8,
	AUTHSTATUS,
	ID_REGISTERS
};

struct id_registers {
	uint64_t of[ID_REGISTERS];
};

struct sysfs_values {
	struct id_registers registers;
};

/* Each is saved under the name of its file in sysfs. */
static const struct fact register_facts[ID_REGISTERS + 1] = {
	[IDR0] = FACT_AS(struct id_registers, of[IDR0], "trcidr/trcidr0"),
	[IDR1] = FACT_AS(struct id_registers, of[IDR1], "trcidr/trcidr1"),
	[IDR2] = FACT_AS(struct id_registers, of[IDR2], "trcidr/trcidr2"),
	[IDR8] = FACT_AS(struct id_registers, of[IDR8], "trcidr/trcidr8"),
	[AUTHSTATUS] = FACT_AS(struct id_registers, of[AUTHSTATUS], "mgmt/trcauthstatus"),
};
static const struct fact_table register_table = { sizeof(struct id_registers), register_facts };
CASE_FACTS(struct sysfs_values,
	   FACT_OF(FACT_STRUCT, struct sysfs_values, registers, .table = &register_table));

/* The values that the architecture allows on a 64-bit core, as a set. */
static const struct {
	const char *name;
	enum id_register of;
	unsigned high, low, allowed;
} fields[] = {
	{ "TRCIDR0 bit 0, which is always set,", IDR0, 0, 0, 1 << 1 },
	{ "TRCIDR0.TSSIZE", IDR0, 28, 24, ONE_OF(0, 6, 8, 8) },
	{ "TRCIDR1.TRCARCHMAJ", IDR1, 11, 8, ONE_OF(4, 15, 15, 15) },
	{ "TRCIDR2.IASIZE", IDR2, 4, 0, 1 << 8 },
	{ "TRCIDR2.CIDSIZE", IDR2, 9, 5, ONE_OF(0, 4, 4, 4) },
	{ "TRCIDR2.VMIDSIZE", IDR2, 14, 10, ONE_OF(0, 1, 2, 4) },
	{ "TRCAUTHSTATUS.NSNID, by which firmware allows trace,", AUTHSTATUS, 3, 2, ONE_OF(0, 3, 3, 3) },
};

static void record(const struct test *test, struct evidence *evidence)
{
	struct sysfs_values *values = facts_of(evidence);

	for (int i = 0; i < ID_REGISTERS; i++)
		values->registers.of[i] = device_number(test->route->source, register_facts[i].key);
	trial_record_plain(test, evidence);
}

static uint32_t in_sysfs(const struct evidence *evidence, enum id_register which)
{
	return facts_of(evidence)->registers.of[which];
}

static void check_header(const struct evidence *evidence, const struct trace_summary *summary,
			 struct outcome *outcome)
{
	const struct tracer *tracer = &summary->tracer;
	const uint64_t *packets = summary->counts.packets;
	const uint32_t in_header[ID_REGISTERS] = { tracer->idr0, tracer->idr1, tracer->idr2, tracer->idr8,
						   tracer->authstatus };

	for (int i = 0; i < ID_REGISTERS; i++)
		if (in_header[i] != in_sysfs(evidence, i))
			outcome_fail(outcome, STAGE_METADATA, "%s read %#x, and %#x for the capture's header",
				     register_facts[i].key, in_sysfs(evidence, i), in_header[i]);
	if (tracer->protocol == PROTOCOL_ETE && FIELD(tracer->idr1, 11, 8) != 15)
		outcome_fail(outcome, STAGE_METADATA, "TRCDEVARCH says ETE, but TRCIDR1 is ETMv4's %#x",
			     tracer->idr1);
	if (packets[PACKET_TIMESTAMP] || packets[PACKET_CYCLE_COUNT])
		outcome_fail(outcome, STAGE_METADATA,
			     "the header's TRCCONFIGR of %#x asks for neither, but the trace has %" PRIu64
			     " timestamps and %" PRIu64 " cycle counts",
			     tracer->config, packets[PACKET_TIMESTAMP], packets[PACKET_CYCLE_COUNT]);
}

static void judge(const struct evidence *evidence, struct outcome *outcome)
{
	struct trace_summary summary;

	for (size_t i = 0; i < ARRAY_SIZE(fields); i++) {
		uint32_t value = in_sysfs(evidence, fields[i].of),
			 field = FIELD(value, fields[i].high, fields[i].low);

		if (!(fields[i].allowed >> field & 1))
			outcome_fail(outcome, STAGE_METADATA, "%s is %u, which it must not be; %s reads %#x",
				     fields[i].name, field, register_facts[fields[i].of].key, value);
	}
	if (judge_trial(evidence, &(struct trace_spec){ .summary = &summary }, outcome))
		check_header(evidence, &summary, outcome);
}

static const struct test_case metadata = {
	.name = "metadata",
	.purpose = "the ID registers are sane, and agree with the capture's header and trace",
	.phase = PHASE_QUICK,
	.by_default = true,
	.over = &each_cpu,
	.concerns = CONCERNS_SOURCE,
	.plainness = PLAIN_WITH_MORE_CHECKS,
	.facts = &facts_table,
	.record = record,
	.judge = judge,
};
REGISTER_CASE(metadata);
