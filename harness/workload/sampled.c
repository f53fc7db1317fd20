// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Each loop is one list, which gives both its code and the table that samples are checked against. Cores fuse
 * arithmetic with the branch after it and report the pair as one sample, so a load or store precedes each
 * branch. x9 holds the data's address, and x12 the rounds left.
 */
#include "harness/workload/sampled.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/random.h"
#include "harness/workload/process.h"

/* clang-format off */

/* 19 instructions a round: a prime, which no period keeps step with. */
#define MIXED(LOAD, STORE, OTHER, BRANCH, UNREACHED) \
	LOAD("ldr x3", 0x008) \
	OTHER("mul x4, x3, x12") \
	STORE("str x4", 0x150) \
	BRANCH("cbz x12,", 2, COURSE_ON) \
	LOAD("ldrb w5", 0x2a5) \
	OTHER("udiv x6, x4, x12") \
	OTHER("mul x6, x6, x5") \
	STORE("strb w6", 0x35b) \
	BRANCH("b", 2, COURSE_JUMPS) \
	UNREACHED() \
	OTHER("ror x7, x12, #7") \
	LOAD("ldrh w5", 0x4c2) \
	OTHER("eor x4, x7, x5") \
	STORE("strh w4", 0x53e) \
	BRANCH("cbnz x12,", 2, COURSE_JUMPS) \
	UNREACHED() \
	OTHER("eor x7, x7, x6") \
	OTHER("sub x12, x12, #1") \
	LOAD("ldr w5", 0x6f4) \
	STORE("str w5", 0x70c) \
	BRANCH("cbnz x12,", -20, COURSE_EITHER)

/* The ISB keeps later rounds from loading ahead, and the samples few. x14 is the partner's last word. */
#define READER(LOAD, STORE, OTHER, BRANCH, UNREACHED) \
	LOAD("ldr x3", SHARED_LINE) \
	LOAD("ldr x4", SHARED_LINE + 8) \
	LOAD("ldr x5", CONTROL_LINE) \
	LOAD("ldr x15", HANDOVER_COUNT) \
	OTHER("cmp x4, x14") \
	OTHER("mov x14, x4") \
	OTHER("cinc x15, x15, ne") \
	OTHER("sub x12, x12, #1") \
	OTHER("isb") \
	STORE("str x15", HANDOVER_COUNT) \
	BRANCH("cbnz x12,", -10, COURSE_EITHER)

#define WRITER(LOAD, STORE, OTHER, BRANCH, UNREACHED) \
	OTHER("sub x12, x12, #1") \
	STORE("str x12", SHARED_LINE + 8) \
	STORE("str x12", PARTNER_LINE) \
	BRANCH("cbnz x12,", -3, COURSE_EITHER)

#define QUOTE(expression) #expression
#define ACCESS_CODE(text, offset) text ", [x9, #" QUOTE(offset) "]\n"
#define OTHER_CODE(text) text "\n"
#define UNREACHED_CODE() "udf #0\n"
#define BRANCH_CODE(text, distance, course) text " . + 4 * " QUOTE(distance) "\n"

/* It enters at the loop for one round, and after each burst sends itself SIGSTOP. */
#define CODE(name, LIST) \
	void name##_code(void *data, uint64_t rounds, pid_t self); \
	__asm__(".pushsection .text\n" \
		".balign 64\n" \
		".type " #name "_code, %function\n" \
		#name "_code: b 2f\n" \
		"1: mov w0, w11\n mov x1, #19\n mov x8, #129\n svc #0\n mov x12, x10\n" \
		"3:\n" LIST(ACCESS_CODE, ACCESS_CODE, OTHER_CODE, BRANCH_CODE, UNREACHED_CODE) \
		"b 1b\n" \
		"2: mov x9, x0\n mov x10, x1\n mov x11, x2\n mov x12, #1\n mov x14, #0\n b 3b\n" \
		".size " #name "_code, . - " #name "_code\n" \
		".popsection");

#define LOAD_ROW(text, offset) { text, SPE_LOAD, offset, COURSE_ON },
#define STORE_ROW(text, offset) { text, SPE_STORE, offset, COURSE_ON },
#define OTHER_ROW(text) { text, SPE_OTHER, 0, COURSE_ON },
#define BRANCH_ROW(text, distance, course) { text, SPE_BRANCH, distance, course },
#define UNREACHED_ROW() { "udf #0", SPE_OTHER, 0, COURSE_UNREACHED },

#ifdef __aarch64__
#define CODE_OF(name) name##_code
#else
#undef CODE
#define CODE(name, LIST)
#define CODE_OF(name) NULL
#endif

#define LOOP(name, LIST) \
	CODE(name, LIST) \
	static const struct sampled_instruction name##_rows[] = { \
		LIST(LOAD_ROW, STORE_ROW, OTHER_ROW, BRANCH_ROW, UNREACHED_ROW) \
	}; \
	const struct sampled_loop name##_loop = { #name, name##_rows, ARRAY_SIZE(name##_rows), CODE_OF(name) }

/* clang-format on */

LOOP(mixed, MIXED);
LOOP(reader, READER);
LOOP(writer, WRITER);

unsigned sampled_per_round(const struct sampled_loop *loop, enum spe_operation operation)
{
	unsigned count = 0;

	for (size_t i = 0; i < loop->count; i++)
		count += loop->instructions[i].course != COURSE_UNREACHED &&
			 (operation == SPE_OPERATIONS || loop->instructions[i].operation == operation);
	return count;
}

uint8_t *sampled_map_data(uint64_t seed)
{
	/* Between 4 and 32 GiB, which every arm64 kernel has and no loader uses, and aligned for any page
	 * size. */
	uintptr_t wish = (0x10000 + random_below(&seed, 0x70000)) << 16;
	void *data = mmap((void *)wish, SAMPLED_DATA_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS,
			  -1, 0);

	return data == MAP_FAILED ? NULL : data;
}

pid_t sampled_spawn(const struct sampled_loop *loop, uint8_t *data, uint64_t rounds, int cpu,
		    struct error *error)
{
	if (!loop->code) {
		error_set(error, "recording needs arm64");
		return -1;
	}

	pid_t pid = process_fork_on(cpu);

	if (pid == 0)
		loop->code(data, rounds, getpid());
	if (pid < 0)
		error_set(error, "cannot start the workload: %m");
	return pid > 0 && workload_await_pause(pid, error) ? pid : -1;
}

uint64_t sampled_clock(void)
{
	uint64_t count = 0;

#ifdef __aarch64__
	__asm__ volatile("isb\n mrs %0, cntvct_el0" : "=r"(count));
#endif
	return count;
}

uint64_t sampled_physical_address(const uint8_t *data)
{
	const uint64_t present = 1ULL << 63, frame = (1ULL << 55) - 1;
	int fd = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC);
	uint64_t entry = 0, page_size = getpagesize();

	/* Only the child may have touched the page so far. */
	(void)*(const volatile uint8_t *)data;
	if (pread(fd, &entry, sizeof(entry), (off_t)((uintptr_t)data / page_size * sizeof(entry))) !=
	    sizeof(entry))
		entry = 0;
	close(fd);
	return entry & present ? (entry & frame) * page_size : 0;
}
