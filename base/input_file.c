// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/input_file.h"

#include <errno.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <zlib.h>

#include "base/file.h"

#define BLOCK_SIZE (1 << 20)
/* A mark that may stand anywhere in the first so many bytes. */
#define NEAR_START 4096

char *input_read(const char *path, size_t limit, size_t *size, struct error *error)
{
	gzFile file = gzopen(path, "re");
	struct stat status;
	char *bytes = NULL;
	int got = 1, problem;

	if (!file) {
		error_set(error, "%s: %m", path);
		return NULL;
	}

	bool too_large = stat(path, &status) == 0 && (size_t)status.st_size > limit && gzdirect(file);

	*size = 0;
	for (size_t capacity = 0; got > 0 && !too_large; too_large = *size > limit) {
		if (*size + BLOCK_SIZE > capacity)
			bytes = xreallocarray(bytes, (capacity = MIN(2 * *size, limit) + BLOCK_SIZE) + 1, 1);
		got = gzread(file, bytes + *size, BLOCK_SIZE);
		*size += MAX(got, 0);
	}
	gzerror(file, &problem);
	if (too_large)
		error_set(error, "%s: larger than the limit of %g MiB", path, (double)limit / (1 << 20));
	else if (problem == Z_ERRNO)
		error_set(error, "%s: %m", path);
	else if (problem)
		error_set(error, "%s: this gzip file is %s; zcat gives what is left of it", path,
			  problem == Z_BUF_ERROR ? "cut short" : "damaged");
	gzclose(file);
	if (too_large || problem) {
		free(bytes);
		errno = too_large ? EFBIG : EIO;
		return NULL;
	}
	bytes[*size] = '\0';
	return xreallocarray(bytes, *size + 1, 1);
}

#define ARCHIVE(tool) "a compressed archive; unpack it first with " tool
#define ACPI_TABLE "an ACPI table; 'csroute paths --acpi' reads it"

static const struct {
	size_t offset;
	const char *mark, *what;
} kinds[] = {
	{ 0, "\x1f\x8b\x08", ARCHIVE("gunzip") },
	{ 0, "\x28\xb5\x2f\xfd", ARCHIVE("unzstd") },
	{ 0, "\xfd\x37zXZ", ARCHIVE("unxz") },
	{ 4, "1AY&SY", ARCHIVE("bunzip2") },
	{ 0, "\x04\x22\x4d\x18", ARCHIVE("unlz4") },
	{ 0, "PK\3\4", ARCHIVE("unzip") },
	{ 257, "ustar", "a tar archive; unpack it first with 'tar -xf'" },
	{ 0, "PERFILE2", "a perf.data file; 'csroute decode' reads it" },
	{ 0, "\177ELF", "an ELF program; 'csroute decode' takes one with --symfs, --vmlinux or --image" },
	{ 56, "ARM\x64",
	  "a kernel image; 'csroute-vboard --kernel' boots it, and its device tree is another file" },
	{ 0, "\x27\x05\x19\x56", "a U-Boot image; take its content out with dumpimage" },
	{ 0, "ANDROID!", "an Android boot image; take its device tree out with unpack_bootimg" },
	{ 0, "VNDRBOOT", "an Android boot image; take its device tree out with unpack_bootimg" },
	{ 0, "\xd7\xb7\xab\x1e", "an Android table of device trees; take one out with 'mkdtboimg dump'" },
	{ 0, "\xd0\x0d\xfe\xed", "a device tree; 'csroute paths --dtb' reads it" },
	{ NEAR_START, "/dts-v1/", "device tree source; compile it first with 'dtc -O dtb'" },
	{ NEAR_START, "DefinitionBlock", "ASL source; compile it first with iasl" },
	{ 4, " @ 0x", "the text of acpidump; unpack it first with 'acpixtract -a'" },
	{ 0, "DSDT", ACPI_TABLE },
	{ 0, "SSDT", ACPI_TABLE },
	{ 0, "APIC", ACPI_TABLE },
	{ NEAR_START, "[snapshot]", "part of an Arm snapshot; give its folder to 'csroute decode'" },
	{ NEAR_START, "csroute~", "the log of a run; 'csroute extract' rebuilds its folder" },
	{ NEAR_START, "<testsuite", "a JUnit report; give the run's folder or its results.json" },
	{ NEAR_START, "<html",
	  "a web page; give the run's folder or results.json, or the raw file behind the page" },
	{ NEAR_START, "\"route_case\"",
	  "the results of a run; 'csroute report' reads it, and 'csroute check' its folder" },
	{ NEAR_START, "\"sink_named\"", "the facts of one test; give its folder to 'csroute check'" },
};

bool input_is_other_kind(const char *path, const void *bytes, size_t size, struct error *error)
{
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		size_t offset = kinds[i].offset, length = strlen(kinds[i].mark);
		size_t from = offset == NEAR_START ? 0 : offset, to = MIN(offset + length, size);

		if (from < to && memmem((const char *)bytes + from, to - from, kinds[i].mark, length))
			return !error_set(error, "%s: %s", path, kinds[i].what);
	}
	return false;
}
