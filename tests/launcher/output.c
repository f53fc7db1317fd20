// SPDX-License-Identifier: GPL-2.0-or-later
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "fixtures/vboard/launcher/host/output.h"
#include "tests/unit/unit.h"

static struct error error;

static struct output open_scratch(void)
{
	struct output output;

	umask(0);
	CHECK(chdir(unit_scratch()) == 0 && output_open(&output, ".", &error));
	return output;
}

static void receive(struct output *output, const char *name, const char *text)
{
	output_begin_file(output, name, 0644);
	output_write(output, text, strlen(text));
	output_end_file(output);
}

static int mode_of(const char *path)
{
	struct stat status;

	CHECK(stat(path, &status) == 0);
	return status.st_mode & ALLPERMS;
}

TEST(a_file_is_the_owners_alone_while_it_arrives)
{
	struct output output = open_scratch();

	output_begin_file(&output, "perf.data", S_ISUID | 0640);
	output_write(&output, "trace", strlen("trace"));

	name_list names = folder_list(".");

	CHECK_EQUAL(names.count, 1);
	CHECK_EQUAL(mode_of(names.items[0]), 0600);
	output_end_file(&output);
	CHECK_EQUAL(mode_of("perf.data"), 0640);
	CHECK_EQUAL(folder_list(".").count, 1);
}

TEST(the_guest_replaces_only_its_own_earlier_copy)
{
	struct output output = open_scratch();

	receive(&output, "results.json", "first");
	receive(&output, "results.json", "second");
	CHECK_TEXT(attribute_text("results.json"), "second");
	CHECK(!output.displaced);
	receive(&output, "console.log", "the guest's");
	CHECK_TEXT(output_save(&output, "console.log", "the launcher's"), "./console.log.1");
	CHECK_TEXT(attribute_text("console.log"), "the guest's");
	CHECK_TEXT(attribute_text("console.log.1"), "the launcher's");
}

TEST(a_name_that_leads_out_of_the_folder_is_an_error)
{
	struct output output = open_scratch();

	CHECK(output_open(&output, "inner", &error));
	receive(&output, "a/../../escaped", "text");
	CHECK(output.failed && !path_exists("escaped"));
	CHECK_EQUAL(folder_list("inner").count, 0);
}
