// SPDX-License-Identifier: GPL-2.0-or-later
/* Writes the seeded messages to an STM, as a program would: through a policy in configfs and /dev. */
#pragma once

#include "harness/check/messages.h"
#include "harness/test/case.h"
#include "harness/workload/messages.h"

struct stm_writer {
	const struct device *stm;
	struct evidence *evidence;
	struct stm_facts *facts;
	int files[MESSAGE_WRITERS];
	volatile uint8_t *ports;
	uint64_t state;
	unsigned written;
};

/* Chooses the channels, and makes their policy through undo.h. False after abandoning the evidence. */
bool stm_writer_prepare(struct stm_writer *writer, const struct test *test, struct evidence *evidence);

/* These three note a refusal in the facts, and then do nothing. The STM is enabled from the first to the
 * last. */
void stm_writer_open(struct stm_writer *writer);
/* Goes on until so many have been written since it was opened. */
void stm_writer_write(struct stm_writer *writer, unsigned messages);
void stm_writer_close(struct stm_writer *writer);

/* Through undo.h. False after abandoning the evidence. */
bool stm_open_every_port(const struct device *stm, struct evidence *evidence);
/* Gives an open file of the STM so many channels of a policy's node, and enables the STM. Zero, or an errno.
 */
int stm_take_channels(int fd, const char *node, unsigned width);
