// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/machine/tool.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/text.h"

#define COMPLAINT_BYTES 600

int tool_run(struct evidence *evidence, const char *name, const char *const *argv)
{
	autofree char *file = xasprintf("%s.txt", name);
	int errors = memfd_create("stderr", MFD_CLOEXEC), status = TOOL_NOT_FOUND;
	char complaint[COMPLAINT_BYTES + 1] = "";
	posix_spawn_file_actions_t actions;
	pid_t pid;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
	posix_spawn_file_actions_adddup2(&actions, evidence_add_file(evidence, file), STDOUT_FILENO);
	posix_spawn_file_actions_adddup2(&actions, errors, STDERR_FILENO);
	if (posix_spawnp(&pid, argv[0], &actions, NULL, (char *const *)argv, environ) == 0 &&
	    waitpid(pid, &status, 0) == pid)
		status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
	posix_spawn_file_actions_destroy(&actions);
	if (pread(errors, complaint, COMPLAINT_BYTES, 0) < 0)
		complaint[0] = '\0';
	close(errors);
	vec_push(&evidence->tools,
		 (struct tool_facts){ xstrdup(name), xstrdup(text_trim(complaint)), status });
	return status;
}
