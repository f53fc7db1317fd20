// SPDX-License-Identifier: GPL-2.0-or-later
/* Sessions of sysfs mode for sources that belong to no CPU. They fill in the facts of
 * harness/check/arrivals.h. */
#pragma once

#include "harness/check/arrivals.h"
#include "harness/test/case.h"

struct sender {
	const struct route *route;
	struct evidence *evidence;
	size_t index; /* among the facts */
};

/*
 * Zero, or the errno with which the drivers refused. The sink's switch is off again afterwards, so the next
 * source can have another sink. Undoing closes the route.
 */
int route_open(const struct route *route, struct evidence *evidence);
/* A TMC keeps the buffer of a sysfs session until it has been read. */
void route_close(const struct route *route, struct evidence *evidence);
/* Zero, or the errno with which the TPDM's driver refused to send its test data. */
int tpdm_stimulate(const struct device *tpdm);
/* Reading a running sink makes it start afresh. */
void sink_drain(const struct device *sink);

/* False if the route did not open, which the facts or the evidence then say. */
bool sender_open(struct sender *sender, const struct route *route, struct evidence *evidence);
void sender_close(const struct sender *sender);
/* Has a TPDM send its test data, and observes that the driver agrees. */
void sender_stimulate(const struct sender *sender);
/* Keeps what the sender's sink has taken since it was last read. `moment` ends a sentence. */
void sender_read(const struct sender *sender, enum arrival arrival, const char *moment);
/* Three readings: one to discard, one of what comes unasked, and one after the stimulus. */
void sender_prove(const struct sender *sender, const char *moment);
