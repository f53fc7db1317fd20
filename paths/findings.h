// SPDX-License-Identifier: GPL-2.0-or-later
/* Raising findings. */
#pragma once

#include "paths/topology.h"

enum finding_code {
#define FINDING(name, code, cause, advice) FINDING_##name,
#include "paths/findings.def"
#undef FINDING
};

/* `device` may be NULL. The result lasts until the next finding, for setting its CPU. */
struct finding *topology_report(struct topology *topology, enum severity severity, enum finding_code code,
				const struct device *device, const char *format, ...) PRINTF(5);
bool topology_has_finding(const struct topology *topology, enum finding_code code);

bool finding_is(const struct finding *finding, enum finding_code code);
/* Gives the finding another code, with that code's cause and advice. */
void finding_recode(struct finding *finding, enum finding_code code, const char *message);

/* Notes that firmware describes such a device. */
void topology_note_described(struct topology *topology, enum device_class class, enum device_kind kind);
/* The last step of every reader: makes the findings about the machine fit what firmware describes. */
void topology_fit_advice(struct topology *topology);

/* What firmware says should follow a device, where the kernel shows nothing. */
struct gap {
	const struct device *next; /* of the firmware's topology; NULL if nothing is missing */
	bool loses_route;
};

/* The findings that follow from the graph. `gaps` has one entry a device, or is NULL if firmware is unknown.
 */
void topology_examine_graph(struct topology *topology, const struct gap *gaps);

/* What the kernel lets this process do. */
struct rights {
	int user_errno; /* of opening an event on our own user code; zero if that works */
	bool kernel, cpu_wide;
	int paranoid;
	uint64_t lockable; /* bytes of trace buffer; UINT64_MAX without a limit */
};

/* The steps of topology_examine_live(). */
void topology_examine_rights(struct topology *topology, const struct rights *rights);
void topology_examine_undo(struct topology *topology, const char *undo_file, const char *lock_folder);
