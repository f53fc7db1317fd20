// SPDX-License-Identifier: GPL-2.0-or-later
/* HiSilicon PTT: the PCIe TLP headers in a run of bytes, in either entry format. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The values of the event's `type` field. */
#define PTT_DMA_BUFFER_SIZE (4 << 20)
/* The driver refuses less than its four DMA buffers. */
#define PTT_AUX_SIZE (4 * PTT_DMA_BUFFER_SIZE)

enum tlp_class {
	TLP_POSTED = 1,
	TLP_NON_POSTED = 2,
	TLP_COMPLETION = 4,
};

/* How the words after the first are laid out. */
enum tlp_layout {
	TLP_ADDRESSED,
	TLP_CONFIGURATION,
	TLP_MESSAGE,
	TLP_RESPONSE,
};

struct tlp_kind {
	const char *name; /* the PCIe specification's: MRd, MWr, CplD */
	uint8_t formats;  /* a bit for each value of Fmt */
	uint8_t first_type, last_type;
	enum tlp_class class;
	enum tlp_layout layout;
};

struct ptt_entry {
	size_t offset;
	unsigned word_count; /* 4 or 8 */
	uint32_t words[8];
	bool zero;                   /* nothing was written here; the fields below are then zero too */
	const struct tlp_kind *kind; /* NULL if PCIe has no such Fmt and Type */

	uint8_t fmt, type;
	bool t9, t8, th;
	bool so;         /* 4DW only */
	uint16_t length; /* the field itself, in which zero means 1,024 words */
	uint32_t time;
	uint32_t prefix; /* 8DW only */

	/* Each is zero unless the kind's layout has it. */
	uint16_t requester, tag;
	uint16_t completer; /* of a completion, or the target of a configuration request */
	uint64_t address;   /* or the register's offset; of a completion, the low 7 bits */
	uint8_t first_enables, last_enables, message_code, status;
	uint16_t byte_count;
};

/* Set the first two members and leave the rest zero. */
struct ptt_reader {
	const uint8_t *bytes;
	size_t size;

	size_t at;
	unsigned word_count; /* of every entry; found from the first few */
	uint64_t errors; /* 8DW entries without their marker, and a cut last entry; these are not returned */
	uint64_t skipped_bytes;
	size_t first_error; /* its offset */
};

/* False at the end. An entry that is all zero or has no kind is returned, for the caller to judge. */
bool ptt_next(struct ptt_reader *reader, struct ptt_entry *entry);
