// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * What a judge saw, in a form that the table of known bugs can match. A symptom names no bug, and one that
 * the table does not explain is a failure like any other.
 */
#pragma once

enum symptom_kind {
	SYMPTOM_NONE,
	SYMPTOM_WRONG_ANSWERS,     /* the evidence's observations say which */
	SYMPTOM_SECURE_CODE,       /* an exact trace also has code of the Secure state */
	SYMPTOM_RESERVED_FIXED_ID, /* a trace ID is reserved, and is 0x10 plus twice the CPU's number */
	SYMPTOM_SPLIT_FRAME, /* truncated trace is not whole frames; `number` bytes of the buffer stayed free
			      */
	SYMPTOM_UNWRITTEN_FRAGMENT, /* a CPU's later AUX record covers bytes that the driver never wrote */
	SYMPTOM_TRACE_STOPPED,      /* the trace is right as far as it goes, and then stops */
	SYMPTOM_SILENT_BUSY_LINK,  /* a session through an ETF in use as a sink got neither trace nor an error
				    */
	SYMPTOM_REFUSED_TASK_SPUN, /* a task whose event was refused did not run again */
	SYMPTOM_CTI_STILL_ENABLED, /* after a refused session */
	SYMPTOM_PERF_SETTING_KEPT, /* a tracer's file in sysfs holds perf's value after a perf session */
	SYMPTOM_EMPTY_AFTER_REFUSAL, /* a PTT event traced no entry at all after another was refused */
	SYMPTOM_SAMPLES_DROPPED,    /* perf lacks samples only at the ends of fragments that fill its queue */
	SYMPTOM_NO_KERNEL_FRAMES,   /* perf's --per-thread shows no code of a kernel that runs at EL1 */
	SYMPTOM_THREAD_NOT_DECODED, /* perf's --per-thread gives no sample on a machine with several TRBEs */
	SYMPTOM_NOTHING_AFTER_PAUSE, /* no new trace arrives between an AUX pause and the next context switch
				      */
	SYMPTOM_OVERWRITTEN_AFTER_PAUSE, /* each AUX pause has its record, and later ones cover bytes never
					    written */
	SYMPTOM_SEQUENCER_STATE_KEPT, /* seq_state holds what was written, though the sequencer has moved */
	SYMPTOM_REFUSED_AT_ITNOC, /* EINVAL for a TPDM whose data passes an interconnect TNOC before it has an
				     ID */
	SYMPTOM_UNSHIFTED_BYTE_LANE, /* DSB_CR has bit 4 of dsb_mode as the highest bit of the lane, and no
					other */
	SYMPTOM_GUEST_SAMPLED,       /* SPE has samples of a guest of KVM */
	SYMPTOM_ENDS_EARLY,          /* the trace is exact up to a point before the workload's end */
	SYMPTOM_KINDS,
};

struct symptom {
	enum symptom_kind kind;
	long long number; /* if the kind has one */
};

/* What a test brought about, for the signatures that hold only then. None is a fault. */
enum situation {
	SITUATION_TRBE_ERRATA_SNAPSHOT =
		1 << 0,                    /* overwrite mode on a TRBE that needs the errata workarounds */
	SITUATION_SYSFS_MET_PERF = 1 << 1, /* sysfs mode asked for a sink that perf was using */
	SITUATION_SINK_GOT_NO_BUFFER =
		1 << 2, /* a sysfs session was started when its sink could get no buffer */
	SITUATION_FREED_BUFFER_READ =
		1 << 8, /* an ETF's file opened although the ETF should have had no buffer */
	SITUATION_STARTED_UNDER_READER = 1 << 9, /* an ETR captured while its file was open */
	SITUATION_ETE_OR_ACPI = 1 << 10, /* the tracer is of a kind that newer drivers always save in idle */
};
