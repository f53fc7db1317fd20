// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/machine/tool.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/text.h"

#define COMPLAINT_BYTES 600
#define OUTPUT_LIMIT (256 << 20)

static int run(const char *const *argv, int output, int errors)
{
	posix_spawn_file_actions_t actions;
	int status = TOOL_NOT_FOUND;
	pid_t pid;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
	posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
	posix_spawn_file_actions_adddup2(&actions, errors, STDERR_FILENO);
	if (posix_spawnp(&pid, argv[0], &actions, NULL, (char *const *)argv, environ) == 0 &&
	    waitpid(pid, &status, 0) == pid)
		status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
	posix_spawn_file_actions_destroy(&actions);
	return status;
}

int tool_run(struct evidence *evidence, const char *name, const char *const *argv)
{
	autofree char *file = xasprintf("%s.txt", name);
	int errors = memfd_create("stderr", MFD_CLOEXEC),
	    status = run(argv, evidence_add_file(evidence, file), errors);
	char complaint[COMPLAINT_BYTES + 1] = "";

	if (pread(errors, complaint, COMPLAINT_BYTES, 0) < 0)
		complaint[0] = '\0';
	close(errors);
	vec_push(&evidence->tools,
		 (struct tool_facts){ xstrdup(name), xstrdup(text_trim(complaint)), status });
	return status;
}

char *tool_output(const char *const *argv, size_t *size)
{
	int output = memfd_create("stdout", MFD_CLOEXEC), errors = memfd_create("stderr", MFD_CLOEXEC);
	autofree char *path = xasprintf("/proc/self/fd/%d", output);
	struct error ignored;
	char *text = run(argv, output, errors) == 0 ? file_read(path, OUTPUT_LIMIT, size, &ignored) : NULL;

	close(output);
	close(errors);
	return text;
}
