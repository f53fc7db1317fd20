// SPDX-License-Identifier: GPL-2.0-or-later
/* The registers of an AMBA device whose driver shows none, through /dev/mem. They are only ever read. */
#pragma once

#include "paths/topology.h"

#define REGISTER_BYTES 0x1000

struct register_window {
	void *page;
	const volatile uint32_t *words; /* read them only while the device is enabled, and so has its clock */
};

/* False, with the reason, if the kernel does not allow it. */
bool registers_map(struct register_window *window, const struct device *device, struct error *error);
void registers_unmap(struct register_window *window);
