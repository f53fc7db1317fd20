// SPDX-License-Identifier: GPL-2.0-or-later
/* The loops that SPE samples. Each instruction touches one known address, so every sample can be checked. */
#pragma once

#include <stdint.h>
#include <sys/types.h>

#include "base/error.h"
#include "harness/isa/instruction.h"

#define SAMPLED_VERSION 1

/* Offsets in a loop's data. 2 KiB is the largest coherence granule that the architecture allows. */
#define SHARED_LINE 0x0800
#define CONTROL_LINE 0x1800
#define PARTNER_LINE 0x2800
#define HANDOVER_COUNT 0x3800
#define SAMPLED_DATA_SIZE 0x4000

/* Before each loop: the system call in which it stops between bursts. */
#define SAMPLED_PAUSE_INSTRUCTIONS 6

enum sampled_course {
	COURSE_ON,     /* to the next instruction */
	COURSE_JUMPS,  /* always */
	COURSE_EITHER, /* the branch that closes the loop */
	COURSE_UNREACHED,
};

struct sampled_instruction {
	const char *text;
	enum spe_operation operation;
	int offset; /* of its data; or of its target, in instructions */
	enum sampled_course course;
};

struct sampled_loop {
	const char *name;
	const struct sampled_instruction *instructions;
	size_t count;
	void (*code)(void *data, uint64_t rounds, pid_t self); /* NULL except on arm64 */
};

/* Loads, stores, arithmetic and branches, of differing latency. */
extern const struct sampled_loop mixed_loop;
/* Reads its own word of the shared line and the control line, and counts the changes to its partner's word.
 */
extern const struct sampled_loop reader_loop;
/* Writes the other word of the shared line, and a padded line of its own. */
extern const struct sampled_loop writer_loop;

/* How many instructions of one round have this operation; SPE_OPERATIONS counts them all. */
unsigned sampled_per_round(const struct sampled_loop *loop, enum spe_operation operation);

/* SAMPLED_DATA_SIZE bytes, shared with children, at an address that follows from the seed. */
uint8_t *sampled_map_data(uint64_t seed);

/*
 * A child on `cpu` that has touched all its pages and stopped. Each workload_resume() runs `rounds` more.
 * Returns -1 on failure.
 */
pid_t sampled_spawn(const struct sampled_loop *loop, uint8_t *data, uint64_t rounds, int cpu,
		    struct error *error);
/* The virtual counter, which SPE's timestamps come from. */
uint64_t sampled_clock(void);
/* Where /proc/self/pagemap says that the data starts, or zero if it does not say. */
uint64_t sampled_physical_address(const uint8_t *data);
