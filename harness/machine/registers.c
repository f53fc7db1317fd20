// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/machine/registers.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "harness/machine/devices.h"

bool registers_map(struct register_window *window, const struct device *device, struct error *error)
{
	/* It reads "START END FLAGS", in hex. */
	autofree char *resource = device_text(device, "../resource");
	uint64_t address = resource ? strtoull(resource, NULL, 16) : 0, in_page = address % getpagesize();

	*window = (struct register_window){ 0 };
	if (!address || in_page % REGISTER_BYTES)
		return error_set(error, "sysfs shows no usable address of %s", device->label);

	int fd = open("/dev/mem", O_RDONLY | O_SYNC | O_CLOEXEC);

	if (fd < 0)
		return error_set(error, "/dev/mem: %m");

	void *page = mmap(NULL, getpagesize(), PROT_READ, MAP_SHARED, fd, (off_t)(address - in_page));
	int errnum = errno;

	close(fd);
	if (page == MAP_FAILED)
		return error_set(error, "/dev/mem: %s%s", strerror(errnum),
				 errnum == EPERM ? "; boot with iomem=relaxed" : "");
	*window = (struct register_window){ page, (const uint32_t *)page + in_page / sizeof(uint32_t) };
	return true;
}

void registers_unmap(struct register_window *window)
{
	if (window->page)
		munmap(window->page, getpagesize());
}
