// SPDX-License-Identifier: GPL-2.0-or-later
/* Raising and attaching the channels of CTIs. Every change goes through undo.h. */
#pragma once

#include "harness/source/scope.h"
#include "harness/test/case.h"

#define CTI_CHANNELS_IN "regs/chinstatus"
#define TMC_TRIGGERED 0x2
#define TMC_READY 0x4

const char *yes_or_no(bool yes);
/* A CPU's CTI loses its power in deep idle states, and then reads as zero. It lasts until the descriptor is
 * closed. */
int ctis_keep_powered(struct evidence *evidence);
/*
 * The CTIs other than the test's that have power and the same `ctmid`. An excluded one could have a halt
 * attached to any channel, and leaves the test out.
 */
device_list cti_peers(const struct test *test, struct evidence *evidence);
/* Enabling a CTI also replaces whatever firmware had attached. Returns the channels that it leaves free. */
uint32_t cti_enable(const struct device *cti, struct evidence *evidence);
/* The same for a CTI and its peers. With no channel that all leave free, the test skips. */
uint32_t ctis_enable_matrix(const struct device *cti, const device_list *peers, struct evidence *evidence);
/* Writes to a file in channels/, after noting which other file, if any, takes that back. */
bool cti_command(const struct device *cti, const char *file, const char *opposite, const char *value,
		 struct evidence *evidence);
bool cti_set_gate(const struct device *cti, const char *channel, bool open, struct evidence *evidence);
/* Whether the matrix brings it that channel. */
bool cti_sees(const struct device *cti, int channel);
/* Leads the channel to the sink's flush and trigger inputs. */
void cti_attach_sink(const struct device *cti, const char *channel, const struct device *sink,
		     struct evidence *evidence);
/* Observes TMC_READY or TMC_TRIGGERED of the test's sink, and waits a little for a bit that is due. */
void observe_tmc_status(const struct test *test, uint64_t bit, bool due, const char *moment,
			struct evidence *evidence);
