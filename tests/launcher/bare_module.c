// SPDX-License-Identifier: GPL-2.0-or-later
#include "fixtures/vboard/launcher/boot/bare_module.h"

#include <zlib.h>

#include "tests/unit/unit.h"

#define TRAILER(size) "\0\0\2\0\0\0\0\0" size "~Module signature appended~\n"
#define BARE_SIZE(literal) bare_size(literal, sizeof(literal) - 1)

static size_t bare_size(const char *bytes, size_t size)
{
	autofree char *path = xasprintf("%s/coresight.ko.gz", unit_scratch());
	gzFile file = gzopen(path, "w");
	struct error error;

	gzwrite(file, bytes, size);
	gzclose(file);

	autofree char *bare = bare_module_read(path, &size, &error);

	CHECK(bare && memcmp(bare, bytes, size) == 0);
	return size;
}

TEST(a_bare_module_lacks_its_signature_and_nothing_else)
{
	autofree char *name = bare_module_name("/lib/6.12/coresight-tmc.ko.xz");

	CHECK_TEXT(name, "coresight-tmc.ko");
	CHECK_EQUAL(BARE_SIZE("codesig" TRAILER("\0\0\0\3")), 4);
	CHECK_EQUAL(BARE_SIZE("code"), 4);
	CHECK_EQUAL(BARE_SIZE("code that is longer than a signature's trailer\0\0\0\0"), 50);
	CHECK_EQUAL(BARE_SIZE("code" TRAILER("\xff\xff\xff\xff")), 44);
}
