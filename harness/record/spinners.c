// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/record/spinners.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#include "harness/machine/devices.h"
#include "harness/workload/process.h"

#define PATIENCE_MILLISECONDS 10000

static _Noreturn void spin(const int gate[2], atomic_uint *running)
{
	char none;

	close(gate[1]);
	if (read(gate[0], &none, 1) != 0)
		_exit(1);
	atomic_fetch_add(running, 1);
	for (;;)
		;
}

/* The hardware sees the first namespace's ID, and only of a process that nothing pushes aside. */
static void note_task(struct panic_note *note, int cpu, pid_t pid)
{
	struct sched_param highest = { .sched_priority = sched_get_priority_max(SCHED_FIFO) };
	bool is_sure = sched_setscheduler(pid, SCHED_FIFO, &highest) == 0 && in_first_pid_namespace();

	vec_push(&note->tasks, (struct noted_task){ cpu, is_sure ? pid : 0 });
}

bool spinners_create(struct spinners *spinners, struct panic_note *note, struct evidence *evidence)
{
	struct cpus cpus = process_cpuset();
	int gate[2];

	*spinners = (struct spinners){ .running = mmap(NULL, sizeof(atomic_uint), PROT_READ | PROT_WRITE,
						       MAP_SHARED | MAP_ANONYMOUS, -1, 0) };
	note->cpu = cpus_next(&cpus, -1);
	if (spinners->running == MAP_FAILED || pipe2(gate, O_CLOEXEC) != 0 || !process_pin(0, note->cpu))
		return evidence_error(evidence, "cannot occupy the CPUs: %m");
	spinners->gate = gate[1];
	for (int cpu = -1; (cpu = cpus_next(&cpus, cpu)) >= 0;) {
		pid_t pid = cpu == note->cpu ? getpid() : process_fork_on(cpu);

		if (pid == 0)
			spin(gate, spinners->running);
		if (pid < 0)
			return evidence_error(evidence, "cannot occupy CPU %d: %m", cpu);
		spinners->count += cpu != note->cpu;
		note_task(note, cpu, pid);
	}
	close(gate[0]);
	return true;
}

bool spinners_release(struct spinners *spinners, struct evidence *evidence)
{
	close(spinners->gate);
	for (int waited = 0; atomic_load(spinners->running) < spinners->count; waited++) {
		if (waited == PATIENCE_MILLISECONDS)
			return evidence_error(evidence, "a process did not get its CPU");
		usleep(1000);
	}
	return true;
}
