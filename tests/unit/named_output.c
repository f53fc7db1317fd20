// SPDX-License-Identifier: GPL-2.0-or-later
#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/named_output.h"
#include "tests/unit/unit.h"

static struct error error;

static void start_with_a_file(mode_t mode)
{
	CHECK(chdir(unit_scratch()) == 0);
	CHECK(file_replace("file", "old", 3, &error));
	CHECK(chmod("file", mode) == 0);
}

static void check_file(const char *path, const char *content, mode_t mode)
{
	autofree char *text = file_read(path, 100, NULL, &error);
	struct stat status;

	CHECK_TEXT(text, content);
	CHECK(stat(path, &status) == 0);
	CHECK_EQUAL(status.st_mode & ALLPERMS, mode);
}

static mode_t type_of(const char *path)
{
	struct stat status;

	CHECK(lstat(path, &status) == 0);
	return status.st_mode & S_IFMT;
}

TEST(an_output_goes_through_symlinks_and_keeps_its_mode)
{
	start_with_a_file(0640);
	umask(022);
	CHECK(mkdir("in", 0777) == 0 && symlink("../file", "in/link") == 0 &&
	      symlink("in/link", "link") == 0);
	CHECK(symlink("new", "in/dangling") == 0);
	CHECK(named_output_write("link", "one", 3, NULL, &error));
	CHECK(named_output_write("in/dangling", "two", 3, NULL, &error));
	check_file("file", "one", 0640);
	check_file("in/new", "two", 0644);
	CHECK(type_of("link") == S_IFLNK && type_of("in/link") == S_IFLNK &&
	      type_of("in/dangling") == S_IFLNK);
}

TEST(an_output_goes_into_a_fifo)
{
	char got[8] = "";

	CHECK(chdir(unit_scratch()) == 0 && mkfifo("fifo", 0600) == 0);

	int reader = open("fifo", O_RDONLY | O_NONBLOCK | O_CLOEXEC);

	CHECK(named_output_write("fifo", "new", 3, NULL, &error));
	CHECK_EQUAL(read(reader, got, sizeof(got) - 1), 3);
	CHECK_TEXT(got, "new");
	CHECK_EQUAL(type_of("fifo"), S_IFIFO);
}

TEST(an_output_that_is_an_open_descriptor_is_added_to)
{
	start_with_a_file(0644);

	autofree char *path = xasprintf("/proc/self/fd/%d", open("file", O_WRONLY | O_APPEND | O_CLOEXEC));

	CHECK(named_output_write(path, "new", 3, NULL, &error));
	check_file("file", "oldnew", 0644);
}

TEST(a_read_only_output_is_refused)
{
	start_with_a_file(0444);
	CHECK(!named_output_write("file", "new", 3, NULL, &error));
	CHECK_CONTAINS(error.text, "file: is read-only");
	check_file("file", "old", 0444);
}

TEST(an_output_that_is_an_input_is_refused_under_any_name)
{
	char *inputs[] = { NULL, "absent", "file" }, *names[] = { "./file", "hard", "soft" };

	start_with_a_file(0644);
	CHECK(link("file", "hard") == 0 && symlink("file", "soft") == 0);
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		CHECK(!named_output_write(names[i], "new", 3, &(name_list){ inputs, 3, 3 }, &error));
		CHECK_CONTAINS(error.text, "is also the input file");
	}
	check_file("file", "old", 0644);
}

TEST(an_output_that_does_not_fit_costs_nothing_and_leaves_nothing)
{
	struct rlimit limit;

	start_with_a_file(0644);
	signal(SIGXFSZ, SIG_IGN);
	CHECK(getrlimit(RLIMIT_FSIZE, &limit) == 0);
	CHECK(setrlimit(RLIMIT_FSIZE, &(struct rlimit){ 4, limit.rlim_max }) == 0);

	bool written = named_output_write("file", "too long", 8, NULL, &error);

	CHECK(setrlimit(RLIMIT_FSIZE, &limit) == 0 && !written);
	CHECK_TEXT(error.text, "file: File too large");
	check_file("file", "old", 0644);

	name_list left = folder_list(".");

	CHECK_EQUAL(left.count, 1);
	name_list_free(&left);
}

TEST(a_private_output_is_private_from_the_start_and_over_a_public_file)
{
	struct named_output output;

	start_with_a_file(0644);
	umask(0);
	CHECK(named_output_open(&output, "file", FOR_OWNER, NULL, &error));
	check_file(output.draft, "", 0600);
	CHECK(write_all(output.fd, "new", 3) && named_output_commit(&output, &error));
	check_file("file", "new", 0600);
}
