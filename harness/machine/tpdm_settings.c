// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/machine/tpdm_settings.h"

#include <inttypes.h>
#include <string.h>

#include "base/file.h"
#include "base/text.h"

#define EDGE_LINES 256

/* The reset has cleared every setting but dsb_trig_ts. */
static void put_file(FILE *out, const char *folder, const char *file)
{
	autofree char *text = attribute_text("%s/%s", folder, file);
	uint64_t value;

	/* dsb_mode reads in hex with no 0x, and would take that for decimal. */
	if (text &&
	    (strcmp(file, "dsb_mode") == 0 ? text_to_hex(text, &value) : text_to_number(text, &value)) &&
	    (value || strcmp(file, "dsb_trig_ts") == 0))
		fprintf(out, "%s=%#" PRIx64 ";", file, value);
}

/* These registers read a word at a time, and are written a line at a time. */
static void put_edges(FILE *out, const char *folder, const char *stem, const char *file, unsigned width)
{
	uint64_t word = 0;

	for (unsigned line = 0; line < EDGE_LINES; line++, word >>= width) {
		if (line * width % 32 == 0 &&
		    !attribute_number(&word, "%s/dsb_edge/%s%u", folder, stem, line * width / 32))
			return;
		if (word % (1U << width))
			fprintf(out, "dsb_edge/ctrl_idx=%u;dsb_edge/%s=%u;", line, file,
				(unsigned)word % (1U << width));
	}
}

void tpdm_put_settings(FILE *out, const char *folder)
{
	static const char *const files[] = { "dsb_mode",       "dsb_trig_ts",      "dsb_trig_type",
					     "cmb_mode",       "cmb_ts_all",       "cmb_trig_ts",
					     "mcmb_trig_lane", "mcmb_lanes_select" };
	static const char *const groups[] = { "dsb_patt", "dsb_trig_patt", "dsb_msr",
					      "cmb_patt", "cmb_trig_patt", "cmb_msr" };
	uint64_t index = 0;

	fputs("reset_dataset=1;", out);
	for (size_t i = 0; i < ARRAY_SIZE(files); i++)
		put_file(out, folder, files[i]);
	for (size_t i = 0; i < ARRAY_SIZE(groups); i++) {
		name_list names = folder_list("%s/%s", folder, groups[i]);

		vec_for(name, &names) {
			autofree char *file = xasprintf("%s/%s", groups[i], *name);

			put_file(out, folder, file);
		}
		name_list_free(&names);
	}
	put_edges(out, folder, "edcr", "ctrl_val", 2);
	put_edges(out, folder, "edcmr", "ctrl_mask", 1);
	if (attribute_number(&index, "%s/dsb_edge/ctrl_idx", folder))
		fprintf(out, "dsb_edge/ctrl_idx=%" PRIu64 ";", index);
}
