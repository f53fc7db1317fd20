// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/workload/process.h"

#include <errno.h>
#include <inttypes.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define LAUNCH_STACK_SIZE (32 << 10)
#define QUERY_PERSONALITY 0xffffffff

struct launch {
	int image, cpu;
	char **arguments;
};

struct cpus process_cpuset(void)
{
	struct cpus inherited = process_affinity(), widest;

	memset(&widest, 0xff, sizeof(widest));
	process_move(&widest);
	widest = process_affinity();
	process_move(&inherited);
	return widest;
}

bool process_pin(pid_t pid, int cpu)
{
	struct cpus only = { 0 };

	cpus_add(&only, cpu);
	return sched_setaffinity(pid, sizeof(only), (const cpu_set_t *)&only) == 0;
}

struct cpus process_affinity(void)
{
	struct cpus affinity = { 0 };

	sched_getaffinity(0, sizeof(affinity), (cpu_set_t *)&affinity);
	return affinity;
}

void process_move(const struct cpus *cpus)
{
	sched_setaffinity(0, sizeof(*cpus), (const cpu_set_t *)cpus);
}

void process_claim_priority(void)
{
	sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ .sched_priority = 1 });
}

void process_yield_priority(void)
{
	sched_setscheduler(0, SCHED_OTHER, &(struct sched_param){ 0 });
}

static bool settle_on(int cpu)
{
	return prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && process_pin(0, cpu);
}

pid_t process_fork_on(int cpu)
{
	pid_t pid = fork();

	if (pid == 0 && !settle_on(cpu))
		_exit(errno);
	return pid;
}

void process_end(pid_t pid)
{
	if (pid > 0 && kill(pid, SIGKILL) == 0)
		waitpid(pid, NULL, 0);
}

static int become_workload(void *context)
{
	const struct launch *launch = context;

	/* A stack at a random address has to be moved there, with a TLB invalidation on every CPU. */
	personality(personality(QUERY_PERSONALITY) | ADDR_NO_RANDOMIZE);
	if (settle_on(launch->cpu))
		fexecve(launch->image, launch->arguments, (char *[]){ NULL });
	return errno;
}

pid_t workload_spawn(int image, const struct workload *workload, int cpu, struct error *error)
{
	autofree char *seed = xasprintf("%" PRIu64, workload->seed),
		      *steps = xasprintf("%u", workload->steps);
	autofree char *bursts = xasprintf("%u", workload->bursts), *pace = xasprintf("%u", workload->pace);
	struct launch launch = { image, cpu,
				 (char *[]){ "workload", seed, steps, bursts, pace, "stop", NULL } };
	_Alignas(16) char stack[LAUNCH_STACK_SIZE];
	/* As posix_spawn() does, which cannot pin: after a fork, each page that we write to would fault. */
	pid_t pid = clone(become_workload, stack + sizeof(stack), CLONE_VM | CLONE_VFORK | SIGCHLD, &launch);

	if (pid < 0)
		error_set(error, "cannot start the workload: %m");
	return pid > 0 && workload_await_pause(pid, error) ? pid : -1;
}

void workload_resume(pid_t pid)
{
	kill(pid, SIGCONT);
}

bool workload_await_pause(pid_t pid, struct error *error)
{
	int status;

	if (waitpid(pid, &status, WUNTRACED) < 0)
		return error_set(error, "cannot wait for the workload: %m");
	if (WIFEXITED(status) && WEXITSTATUS(status) == EACCES)
		return error_set(error,
				 "may not run the workload from memory: is vm.memfd_noexec 2? Lower it to 1");
	if (WIFEXITED(status))
		return error_set(error, "cannot pin and run the workload: %s", strerror(WEXITSTATUS(status)));
	if (WIFSIGNALED(status))
		return error_set(error, "the workload died: %s", strsignal(WTERMSIG(status)));
	return true;
}
