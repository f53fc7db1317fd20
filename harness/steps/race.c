// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/steps/race.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdint.h>
#include <time.h>

#include "harness/workload/process.h"

/* A start takes some tens of microseconds on silicon. */
#define NANOSECONDS_FOR_AN_UNLOCK 2000
#define NANOSECONDS_FOR_A_BRANCH 100

#ifdef __aarch64__
#define MARK(mark, first, second)                                                                            \
	({                                                                                                   \
		register uint64_t x0 __asm__("x0") = (first), x1 __asm__("x1") = (second);                   \
		__asm__ volatile(".inst %c2" : "+r"(x0) : "r"(x1), "i"(MARK_OPCODE(mark)) : "memory");       \
		x0;                                                                                          \
	})
#else
#define MARK(mark, first, second) ({ (uint64_t)(first); })
#endif

struct racer {
	pthread_t thread;
	sem_t begin, end;
	const struct race *race; /* NULL ends the thread */
	bool is_ready;
};

static void await(sem_t *semaphore)
{
	while (sem_wait(semaphore) != 0 && errno == EINTR)
		;
}

static uint64_t nanoseconds_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * UINT64_C(1000000000) + now.tv_nsec;
}

static void lag(const struct race *race)
{
	uint64_t unit = race->kind == PLACE_UNLOCK ? NANOSECONDS_FOR_AN_UNLOCK : NANOSECONDS_FOR_A_BRANCH;

	for (uint64_t until = nanoseconds_now() + unit * (race->place - 1); nanoseconds_now() < until;)
		;
}

static void *be_second(void *context)
{
	struct racer *racer = context;

	for (await(&racer->begin); racer->race; await(&racer->begin)) {
		const struct race *race = racer->race;

		process_pin(0, race->second_cpu);
		__atomic_store_n(&racer->is_ready, true, __ATOMIC_RELEASE);
		lag(race);
		MARK(MARK_SECOND_BEGINS, 0, 0);
		race->call(race->context, 1);
		MARK(MARK_SECOND_ENDS, 0, 0);
		sem_post(&racer->end);
	}
	return NULL;
}

struct racer *racer_start(void)
{
	struct racer *racer = xcalloc(1, sizeof(*racer));

	sem_init(&racer->begin, 0, 0);
	sem_init(&racer->end, 0, 0);

	int errnum = pthread_create(&racer->thread, NULL, be_second, racer);

	if (!errnum)
		return racer;
	free(racer);
	errno = errnum;
	return NULL;
}

void racer_end(struct racer *racer)
{
	if (!racer)
		return;
	racer->race = NULL;
	sem_post(&racer->begin);
	pthread_join(racer->thread, NULL);
	free(racer);
}

bool race_run(struct racer *racer, const struct race *race)
{
	racer->race = race;
	racer->is_ready = false;
	MARK(MARK_FIRST_BEGINS, race->place, race->kind);
	sem_post(&racer->begin);
	while (!__atomic_load_n(&racer->is_ready, __ATOMIC_ACQUIRE))
		sched_yield();
	race->call(race->context, 0);

	bool was_held = MARK(MARK_FIRST_ENDS, 0, 0);

	await(&racer->end);
	return was_held;
}
