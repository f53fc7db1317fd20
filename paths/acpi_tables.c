// SPDX-License-Identifier: GPL-2.0-or-later
#include "paths/acpi_tables.h"

#include <ctype.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/input_file.h"

#define TABLE_LIMIT (16 << 20)
#define LISTING_LIMIT (256 << 20)
#define DEEPEST_FOLDER 2
#define HEADER_SIZE 36
#define MADT_HEADER_SIZE 44

/* Offsets in a GICC entry, which has grown with the specification. */
#define GICC_TYPE 0xb
#define GICC_UID 8
#define GICC_FLAGS 12
#define GICC_SPE_INTERRUPT 78
#define GICC_TRBE_INTERRUPT 80
#define GICC_ENABLED_OR_ONLINE_CAPABLE 0x9

/* Zero past the end. */
static uint32_t field(const uint8_t *bytes, size_t size, size_t offset, size_t width)
{
	uint32_t value = 0;

	if (offset + width <= size)
		memcpy(&value, bytes + offset, width);
	return value;
}

static bool has_signature(const uint8_t *table, const char *signature)
{
	return strncmp((const char *)table, signature, strlen(signature)) == 0;
}

static bool has_aml(const uint8_t *table)
{
	return has_signature(table, "DSDT") || has_signature(table, "SSDT");
}

static bool is_needed(const uint8_t *table)
{
	return has_aml(table) || has_signature(table, "APIC");
}

static bool check_table(const uint8_t *table, size_t size, const char *path, struct error *error)
{
	size_t stated = field(table, size, 4, 4);
	uint8_t sum = 0;

	/* The root pointer has no table's header. */
	if (has_signature(table, "RSD PTR "))
		return true;
	if (strstr((const char *)table, " @ 0x"))
		return error_set(error, "%s: the text of acpidump; unpack it first with 'acpixtract -a'",
				 path);
	if (strstr((const char *)table, "DefinitionBlock"))
		return error_set(error, "%s: ASL source; compile it first with iasl", path);
	if (size < HEADER_SIZE || !isupper(table[0]) || stated < HEADER_SIZE || stated > TABLE_LIMIT)
		return (is_needed(table) || !input_is_other_kind(path, table, size, error)) &&
		       error_set(error, "%s: not an ACPI table", path);
	if (size < stated)
		return error_set(error, "%s: the table is cut short: %zu of %zu bytes", path, size, stated);
	for (size_t i = 0; i < stated; i++)
		sum += table[i];
	/* The FACS has no checksum, and firmware changes some other tables after it has summed them. */
	return !sum || !is_needed(table) ||
	       error_set(error, "%s: the table is damaged: its checksum is wrong", path);
}

static bool read_madt(struct acpi_tables *tables, const uint8_t *table, size_t size, const char *path,
		      struct error *error)
{
	tables->cpus.count = 0;
	for (size_t at = MADT_HEADER_SIZE, length; at < size; at += length) {
		const uint8_t *entry = table + at;

		length = field(table, size, at + 1, 1);
		if (length < 2 || at + length > size)
			return error_set(error, "%s: the MADT is damaged at offset %#zx", path, at);
		if (*entry == GICC_TYPE &&
		    field(entry, length, GICC_FLAGS, 4) & GICC_ENABLED_OR_ONLINE_CAPABLE)
			vec_push(&tables->cpus,
				 (struct acpi_cpu){ field(entry, length, GICC_UID, 4),
						    field(entry, length, GICC_SPE_INTERRUPT, 2),
						    field(entry, length, GICC_TRBE_INTERRUPT, 2) });
	}
	return true;
}

/* The tables with AML, unpacked, in files that acpiexec inherits. */
struct aml_files {
	name_list paths;
	VEC(int) fds;
	char *first_name;
};

/* The AML that it runs reaches no hardware, and a loop that waits for some ends after a second. */
static char *interpret(const struct aml_files *aml, struct error *error)
{
	const name_list *files = &aml->paths;
	static const char *const options[] = { "acpiexec", "-di", "-dt", "-r", "-to", "1" };
	autofree const char **argv = xcalloc(ARRAY_SIZE(options) + files->count + 1, sizeof(*argv));
	int commands = memfd_create("commands", MFD_CLOEXEC), output = memfd_create("listing", MFD_CLOEXEC),
	    status = 0;
	autofree char *output_path = xasprintf("/proc/self/fd/%d", output);
	posix_spawn_file_actions_t actions;
	char *listing = NULL;
	pid_t pid;

	memcpy(mempcpy(argv, options, sizeof(options)), files->items, files->count * sizeof(*argv));
	dprintf(commands, ACPI_LISTING_COMMANDS);
	lseek(commands, 0, SEEK_SET);
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, commands, STDIN_FILENO);
	posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
	posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
	if (posix_spawnp(&pid, argv[0], &actions, NULL, (char *const *)argv, environ) != 0)
		error_set(error, "reading ACPI tables needs ACPICA's acpiexec, which Debian has in the "
				 "package acpica-tools");
	else if (waitpid(pid, &status, 0) == pid)
		listing = file_read(output_path, LISTING_LIMIT, NULL, error);
	else
		error_set(error, "cannot wait for acpiexec: %m");
	posix_spawn_file_actions_destroy(&actions);
	close(commands);
	close(output);
	if (listing &&
	    (status || strstr(listing, "table load failures") || !strstr(listing, "Executing all"))) {
		const char *first = strstr(listing, "Error") ?: "it gave no reason";

		error_set(error, "acpiexec cannot load the AML of %s%s: %.*s", aml->first_name,
			  files->count > 1 ? " and the others" : "", (int)strcspn(first, "\n"), first);
		free(listing);
		return NULL;
	}
	return listing;
}

static bool keep_aml(struct aml_files *aml, const uint8_t *table, size_t size, const char *path,
		     struct error *error)
{
	int fd = memfd_create("table", 0);

	vec_push(&aml->fds, fd);
	vec_push(&aml->paths, xasprintf("/proc/self/fd/%d", fd));
	aml->first_name = aml->first_name ?: xstrdup(path);
	return (fd >= 0 && write_all(fd, table, size)) ||
	       error_set(error, "%s: cannot be kept in memory: %m", path);
}

static bool take_path(struct acpi_tables *tables, const char *path, int depth, struct aml_files *aml,
		      struct error *error);

/* In /sys/firmware/acpi/tables, dynamic/ has the tables that were loaded later, and data/ has no table. */
static bool take_folder(struct acpi_tables *tables, const char *path, int depth, struct aml_files *aml,
			struct error *error)
{
	if (access(path, R_OK) != 0)
		return error_set(error, "%s: %m", path);

	name_list names = depth < DEEPEST_FOLDER ? folder_list("%s", path) : (name_list){ 0 };
	bool sound = true;

	vec_for(name, &names) {
		autofree char *inner = xasprintf("%s/%s", path, *name);

		sound = sound &&
			(strcmp(*name, "data") == 0 || take_path(tables, inner, depth + 1, aml, error));
	}
	name_list_free(&names);
	return sound;
}

/* A file that the user named has to be a table. A folder may hold anything besides. */
static bool take_path(struct acpi_tables *tables, const char *path, int depth, struct aml_files *aml,
		      struct error *error)
{
	if (*path && path_exists("%s/.", path))
		return take_folder(tables, path, depth, aml, error);

	size_t size;
	autofree uint8_t *table = (uint8_t *)input_read(path, TABLE_LIMIT, &size, error);

	if (table && depth && !is_needed(table))
		return true;
	if (!table || !check_table(table, size, path, error))
		return false;
	if (has_signature(table, "APIC"))
		return read_madt(tables, table, field(table, size, 4, 4), path, error);
	return !has_aml(table) || keep_aml(aml, table, size, path, error);
}

bool acpi_tables_load(struct acpi_tables *tables, char *const *paths, size_t count, struct error *error)
{
	struct aml_files aml = { 0 };
	autofree char *listing = NULL;
	bool sound = true;

	*tables = (struct acpi_tables){ 0 };
	for (size_t i = 0; sound && i < count; i++)
		sound = take_path(tables, paths[i], 0, &aml, error);
	if (sound && aml.paths.count)
		listing = interpret(&aml, error);
	else if (sound)
		error_set(error, "--acpi: none of the tables is a DSDT or an SSDT");
	vec_for(fd, &aml.fds)
		close(*fd);
	vec_free(&aml.fds);
	name_list_free(&aml.paths);
	free(aml.first_name);
	if (listing)
		tables->devices = acpi_parse_listing(listing);
	return listing;
}

void acpi_tables_free(struct acpi_tables *tables)
{
	vec_free(&tables->cpus);
	json_decref(tables->devices);
}
