// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/machine/pci_functions.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "harness/machine/limits.h"
#include "harness/machine/undo.h"
#include "harness/workload/config_reads.h"

#define FUNCTION_SUFFIX_LENGTH (sizeof(":00.0") - 1)

char *pci_function_of(const struct ptt_filter *filter)
{
	if (!filter->root_port)
		return xstrdup(filter->address);

	name_list names = folder_list(PCI_FOLDER "/%s", filter->address);
	char *address = NULL;

	vec_for(name, &names)
		if (!address && fnmatch("*:??:??.?", *name, 0) == 0)
			address = xstrdup(*name);
	name_list_free(&names);
	return address;
}

uint16_t pci_function_id(const char *address)
{
	char *rest = strchr(address, ':');
	unsigned bus = strtoul(rest + 1, &rest, 16), slot = strtoul(rest + 1, &rest, 16);

	return bus << 8 | slot << 3 | strtoul(rest + 1, NULL, 16);
}

bool pci_read_series(const char *address, uint64_t seed, uint64_t words, struct evidence *evidence)
{
	autofree char *path = xasprintf(PCI_FOLDER "/%s/config", address);
	struct config_reads reads = { .seed = seed };
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	uint32_t header[HEADER_WORDS];
	bool read = fd >= 0;

	for (uint64_t run; read && words; words -= run) {
		unsigned first = config_reads_next(&reads);

		run = MIN(words, 1 + reads.left);
		reads.left = 0;
		read = pread(fd, header, run * sizeof(*header), first * sizeof(*header)) ==
		       (ssize_t)(run * sizeof(*header));
	}
	if (!read)
		evidence_error(evidence, "%s: %m", path);
	close(fd);
	return read;
}

bool pci_function_is_unused(const char *address)
{
	return path_exists(PCI_FOLDER "/%s/remove", address) &&
	       !path_exists(PCI_FOLDER "/%s/driver", address) &&
	       !path_exists(PCI_FOLDER "/%s/pci_bus", address);
}

bool pci_remove(const char *address, struct evidence *evidence)
{
	autofree char *rescan = xasprintf("/sys/class/pci_bus/%.*s/rescan",
					  (int)(strlen(address) - FUNCTION_SUFFIX_LENGTH), address);
	struct error error;

	if (!limits_require(DISTURBS_PCI, address, evidence))
		return false;
	if (!undo_note_command(rescan, "1", &error))
		return evidence_error(evidence, "%s", error.text);
	return attribute_write("1", PCI_FOLDER "/%s/remove", address) ||
	       evidence_error(evidence, "cannot remove the PCI function %s: %m", address);
}
