// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/record/script.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/text.h"
#include "harness/check/script_output.h"
#include "harness/machine/devices.h"
#include "harness/machine/undo.h"
#include "harness/source/own_tests.h"

#define OUTPUT_KEPT (1 << 20)
#define CLEAN_UP_SECONDS 2

/* Its last OUTPUT_KEPT bytes at least. */
struct output {
	char bytes[2 * OUTPUT_KEPT];
	size_t size;
};

static bool note_switch(const struct device *device, const char *file, struct error *error)
{
	autofree char *path = device_path(device, file);

	return device->excluded || !device_has(device, file) || undo_note(path, error);
}

/* Undoing is in reverse, so the sources stop first. Reading a helper's files can turn lockdep off. */
static bool note_devices(const struct topology *topology, struct error *error)
{
	bool noted = true;

	vec_for(device, &topology->devices)
		if (!(*device)->excluded && (*device)->class != CLASS_HELPER)
			noted = noted && undo_note_settings(*device, error);
	vec_for(device, &topology->devices)
		noted = noted && note_switch(*device, "enable_sink", error);
	vec_for(device, &topology->devices)
		noted = noted && note_switch(*device, "enable_source", error);
	return noted;
}

/* The words of the #! line, which `text` is cut up for. Boards differ in where they keep their shells. */
static name_list interpreter_of(char *text)
{
	char *line = text_starts_with(text, "#!") ? strsep(&text, "\n") + 2 : NULL;
	name_list words = { 0 };

	for (char *word; (word = strsep(&line, " \t"));)
		if (*word && (words.count || (*word != '-' && strcmp(basename(word), "env") != 0)))
			vec_push(&words, words.count || access(word, X_OK) == 0 ? word : basename(word));
	if (!words.count)
		vec_push(&words, "sh");
	return words;
}

static bool is_shell(const char *program)
{
	return strlen(program) >= 2 && strcmp(strchr(program, '\0') - 2, "sh") == 0;
}

static int spawn(char *const *argv, int output, pid_t *pid)
{
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	sigset_t all;

	sigfillset(&all);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigdefault(&attributes, &all);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
	posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
	posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);

	int failure = posix_spawnp(pid, argv[0], &actions, &attributes, argv, environ);

	posix_spawn_file_actions_destroy(&actions);
	posix_spawnattr_destroy(&attributes);
	return failure;
}

/* Zero after abandoning the evidence. A shell reads a clean copy of a CRLF file, and still gets its $0. */
static pid_t start(char *path, int output, struct evidence *evidence)
{
	struct error error;
	bool is_clean;
	autofree char *text = script_read(path, &is_clean, &error);
	pid_t pid = 0;

	if (!text)
		return evidence_error(evidence, "%s", error.text);

	/* It stays open until the test's process ends. */
	int copy = memfd_create("script", MFD_CLOEXEC);

	if (!write_all(copy, text, strlen(text)))
		return evidence_error(evidence, "cannot keep the script in memory: %m");

	autofree char *read_copy = xasprintf(". /proc/%d/fd/%d", getpid(), copy);
	autofree char *no_option = xasprintf("%s%s", *path == '-' ? "./" : "", path);
	name_list argv = interpreter_of(text);

	if (!is_clean && is_shell(argv.items[0])) {
		vec_push(&argv, "-c");
		vec_push(&argv, read_copy);
	}
	vec_push(&argv, no_option);
	vec_push(&argv, NULL);
	errno = spawn(argv.items, output, &pid);
	if (errno)
		pid = evidence_error(evidence, "cannot run %s, which the script asks for: %m", argv.items[0]);
	vec_free(&argv);
	return pid;
}

static ssize_t take_output(int from, struct output *output)
{
	if (output->size == sizeof(output->bytes)) {
		memcpy(output->bytes, output->bytes + OUTPUT_KEPT, OUTPUT_KEPT);
		output->size = OUTPUT_KEPT;
	}

	ssize_t count = read(from, output->bytes + output->size, sizeof(output->bytes) - output->size);

	output->size += count > 0 ? count : 0;
	return count;
}

/* Whether it ended in time. What it started in the background may hold the pipe open for longer. */
static bool follow(int process, int from, unsigned seconds, struct output *output)
{
	int timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC);
	struct pollfd inputs[] = { { process, POLLIN, 0 }, { timer, POLLIN, 0 }, { from, POLLIN, 0 } };

	timerfd_settime(timer, 0, &(struct itimerspec){ .it_value.tv_sec = seconds }, NULL);
	while (!inputs[0].revents && !inputs[1].revents) {
		poll(inputs, ARRAY_SIZE(inputs), -1);
		take_output(from, output);
	}
	close(timer);
	for (ssize_t left = OUTPUT_KEPT, count; left > 0 && (count = take_output(from, output)) > 0;)
		left -= count;
	return inputs[0].revents;
}

/* The script is in our process group, and the runner kills what is left of that after the test. */
static void await(pid_t pid, int from, unsigned seconds, struct evidence *evidence)
{
	autofree struct output *output = xcalloc(1, sizeof(*output));
	struct tool_facts facts = { .name = xstrdup(SCRIPT_OUTPUT), .status = SCRIPT_HUNG };
	int process = syscall(SYS_pidfd_open, pid, 0), status;

	if (process < 0) {
		evidence_error(evidence, "cannot wait for the script: %m");
	} else if (follow(process, from, seconds, output) && waitpid(pid, &status, 0) == pid) {
		facts.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
	} else {
		kill(-getpid(), SIGTERM);
		follow(process, from, CLEAN_UP_SECONDS, output);
	}
	close(process);
	facts.complaint =
		facts.status == SCRIPT_HUNG ? xasprintf("did not end within %u s", seconds) : xstrdup("");
	vec_push(&evidence->tools, facts);
	evidence_add_bytes(evidence, SCRIPT_OUTPUT ".txt", output->bytes, output->size);
}

void script_record(const struct test *test, struct evidence *evidence)
{
	struct error error;
	int ends[2];

	if (geteuid() == 0 && !note_devices(test->topology, &error)) {
		evidence_error(evidence, "%s", error.text);
		return;
	}
	if (pipe2(ends, O_CLOEXEC) != 0) {
		evidence_error(evidence, "cannot make a pipe: %m");
		return;
	}
	fcntl(ends[0], F_SETFL, O_NONBLOCK);
	/* Many scripts end their jobs with `kill 0`. */
	signal(SIGTERM, SIG_IGN);

	pid_t pid = start(test->own->location, ends[1], evidence);

	if (pid)
		await(pid, ends[0], test->seconds, evidence);
	close(ends[0]);
	close(ends[1]);
}
