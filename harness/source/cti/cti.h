// SPDX-License-Identifier: GPL-2.0-or-later
/* Cross Trigger Interfaces. They send no trace, but raise channels on a matrix that joins them. */
#pragma once

#include "harness/source/source.h"

/* Each CTI by itself, and with each sink that it can trigger. The unit is the CTI's device. */
extern const struct subject each_cti;

/* The CTI of each CPU, with the CPU's first route to a sink that a CTI on the same matrix can stop. */
extern const struct subject each_cti_of_a_tracer;

/* A failed test blames its own CTI, unless one of its details begins with this and goes on with an id. */
#define CTI_SUSPECT_DETAIL "the channel did not reach "

/*
 * The trigger outputs that firmware describes as going to the sink's flush and trigger inputs. An output that
 * it also describes as anything else is left out, since it might halt a CPU.
 */
uint32_t cti_outputs_to_sink(const struct device *cti, const struct device *sink);
/* The CTI with the same `ctmid` as `peer` that has such outputs, or NULL. */
const struct device *cti_of_sink(const struct topology *topology, const struct device *peer,
				 const struct device *sink);
/* The trigger input that the tracer's first external output drives, or -1. */
int cti_input_from_tracer(const struct device *cti, const struct device *tracer);
/* The signals that a property such as "arm,trig-filters" names, in all of the CTI's connections in the device
 * tree. */
uint32_t cti_described_signals(const struct device *cti, const char *property);
/* Whether firmware says that it is an Armv8 CPU's own, whose signals the architecture fixes. */
bool cti_is_architected(const struct device *cti);
/* Whether its `ctmid` comes from firmware. */
bool cti_matrix_is_described(const struct device *cti);
/* Of the machine's CTIs. */
unsigned ctis_enabled(const struct topology *topology);
/* How many devices the kernel has joined to them. */
unsigned ctis_links(const struct topology *topology);
/* A file that lists channels or signals, such as "0,2-3". Zero if it cannot be read. */
uint32_t cti_list(const struct device *cti, const char *file);
