// SPDX-License-Identifier: GPL-2.0-or-later
/* The fields of an ETMv4's or ETE's registers, and the trace IDs that Linux gives to tracers. */
#pragma once

#define TRCIDR0_BROADCAST (1U << 5)
#define TRCIDR0_CYCLES (1U << 7)
#define TRCIDR0_RETURN_STACK (1U << 9)
#define TRCIDR0_Q_ELEMENTS (3U << 15)
#define TRCIDR0_TIMESTAMP_SIZE (0x1fU << 24)
#define TRCIDR2_VMID_IS_ALWAYS_CONTEXT (2U << 29)
#define TRCIDR3_LEAST_THRESHOLD 0xfffU
#define TRCIDR3_FIXED_SYNC (1U << 25)
#define TRCIDR5_REDUCED_COUNTER (1U << 31)

#define TRCCONFIGR_BROADCAST (1U << 3)
#define TRCCONFIGR_CYCLES (1U << 4)
#define TRCCONFIGR_CONTEXT_ID (1U << 6)
#define TRCCONFIGR_VMID (1U << 7)
#define TRCCONFIGR_TIMESTAMPS (1U << 11)
#define TRCCONFIGR_RETURN_STACK (1U << 12)
#define TRCCONFIGR_Q_WITH_COUNTS (1U << 13)
#define TRCCONFIGR_Q_WITHOUT_COUNTS (1U << 14)
#define TRCCONFIGR_VMID_IS_CONTEXT (1U << 15)

#define TRACE_IDS_OF_A_SINK 111
/* Before Linux 6.3 a CPU's trace ID follows from its number, and the valid ones end after so many CPUs. */
#define CPUS_WITH_FIXED_TRACE_IDS 48
#define FIXED_TRACE_ID(cpu) ((0x10 + 2 * (cpu)) & 0x7f)
