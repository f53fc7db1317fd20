// SPDX-License-Identifier: GPL-2.0-or-later
/* Writes a device's settings, opens a route through it, and reads back both its files and its registers. */
#pragma once

#include "harness/check/register_settings.h"
#include "harness/test/case.h"

/* Some bits of a register or of a file. */
struct bit_field {
	unsigned shift, width;
};

struct register_setting {
	char *name; /* owned */
	uint32_t values[SETTING_ROUNDS];

	const char *file;       /* that takes the value; NULL for the name */
	const char *index_file; /* optional: it is given `index` first */
	unsigned index;
	bool is_written_with_previous; /* it is more bits of the same file */
	uint32_t limit;                /* optional: the least value that the driver must refuse */

	char *shown_in;         /* owned; NULL if in the same file */
	struct bit_field shown; /* all of that file if the width is zero */
	bool is_shown_in_hex;

	unsigned offset;         /* of the register */
	struct bit_field stored; /* no register has it if the width is zero */
	uint32_t held_back_in; /* the rounds, as bits, in which another setting keeps it from the register */
	bool may_be_absent;
};

typedef VEC(struct register_setting) setting_list;

/* Each bit of the values goes both ways, from a seeded start. The result lasts until the next is added. */
struct register_setting *setting_add(setting_list *settings, uint64_t *seed, unsigned offset,
				     struct bit_field stored, const char *name_format, ...) PRINTF(5);
void setting_list_free(setting_list *settings);

/* Notes the device's settings for undoing. Some can be read only while a route through it is open. */
bool settings_note(const struct device *device, const struct route *route, struct evidence *evidence);
bool settings_try(const struct device *device, const struct route *route, const setting_list *settings,
		  struct evidence *evidence);
/* What the driver shows for the setting. */
uint64_t setting_read(const struct device *device, const struct register_setting *setting);
