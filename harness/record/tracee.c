// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/record/tracee.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness/machine/kernel_version.h"
#include "harness/workload/process.h"

#define AUX_SIZE (4 << 20)
#define LEAST_AUX_SIZE (32 << 10)
#define DATA_PAGES 64
/* A sink that wrapped disables the event without waking us. */
#define POLL_MILLISECONDS 10

static pid_t running;

bool tracee_prepare(struct tracee *tracee, char *const *argv, int cpu, struct error *error)
{
	int ends[2];
	char go;

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0 ||
	    (tracee->pid = process_fork_on(cpu)) < 0)
		return error_set(error, "cannot start %s: %m", argv[0]);
	if (tracee->pid == 0) {
		close(ends[0]);
		signal(SIGPIPE, SIG_DFL);
		signal(SIGXFSZ, SIG_DFL);
		if (read(ends[1], &go, 1) == 1)
			execvp(argv[0], argv);
		_exit(write(ends[1], &errno, sizeof(errno)) > 0);
	}
	close(ends[1]);
	tracee->channel = ends[0];
	return true;
}

struct recorder_setup tracee_setup(const struct tracee *tracee, int cpu)
{
	struct recorder_setup setup = {
		.attr = { .sample_period = 1,
			  .exclude_kernel = 1,
			  .exclude_hv = 1,
			  .inherit = 1,
			  .enable_on_exec = 1,
			  .mmap = 1,
			  .mmap2 = 1,
			  .build_id = !kernel_is_before(5, 12),
			  .comm = 1,
			  .comm_exec = 1,
			  .task = 1 },
		.pid = tracee->pid,
		.cpu = cpu,
		.aux_size = AUX_SIZE,
		.least_aux_size = LEAST_AUX_SIZE,
		.data_pages = DATA_PAGES,
		.wakes_at_half = true,
	};

	perf_writer_prepare(&setup.attr);
	return setup;
}

static void pass_on(int signal_number)
{
	kill(running, signal_number);
}

int tracee_run(struct tracee *tracee, struct recorder *recorder, struct perf_writer *writer)
{
	int exec_errno = ESRCH, status = 0;

	if (write(tracee->channel, "", 1) != 1 ||
	    read(tracee->channel, &exec_errno, sizeof(exec_errno)) != 0) {
		tracee_cancel(tracee);
		errno = exec_errno;
		return -1;
	}
	close(tracee->channel);
	running = tracee->pid;
	signal(SIGINT, pass_on);
	signal(SIGTERM, pass_on);
	signal(SIGHUP, pass_on);
	while (waitpid(tracee->pid, &status, WNOHANG) == 0) {
		poll(&(struct pollfd){ .fd = recorder->fd, .events = POLLIN }, 1, POLL_MILLISECONDS);
		if (recorder_drain(recorder, writer) & PERF_AUX_FLAG_TRUNCATED)
			recorder_enable(recorder);
	}
	signal(SIGINT, SIG_IGN);
	signal(SIGTERM, SIG_IGN);
	signal(SIGHUP, SIG_IGN);
	recorder_disable(recorder);
	recorder_drain(recorder, writer);
	return status;
}

void tracee_cancel(struct tracee *tracee)
{
	close(tracee->channel);
	process_end(tracee->pid);
}
