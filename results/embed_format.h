// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A run inside a console's log. The run is cut into pieces, each compressed on its own so that damage stays
 * within it, and a piece is cut into lines. docs/formats.md has a line's layout.
 */
#pragma once

#include <stdint.h>

#define EMBED_MARK "csroute"
#define EMBED_OPEN '~'
#define EMBED_CLOSE '|'

#define LINE_DATA_BYTES 73
#define LINE_CHARACTERS 120 /* of base64 */
#define EMBED_PIECE_LIMIT ((size_t)256 << 20)

enum piece_kind {
	PIECE_SECTION, /* an object with members of the run; its number is an enum section */
	PIECE_RUNNING, /* an array of the tests that start now; they are numbered as they come */
	PIECE_RESULT,  /* an array of the result with that index, and then the paths of its evidence */
	PIECE_FILE,    /* a path, a NUL and the content; the number is made by file_number() */
};

/* The first has the members that no other has. The large ones stand apart, so that they take no other along.
 */
enum section {
	SECTION_HEAD,
	SECTION_SYSTEM,
	SECTION_TOPOLOGY,
	SECTION_PLAN,
	SECTION_SUSPECTS,
	SECTION_ACCOUNT,
	SECTION_END,
	SECTIONS,
};

static const char *const section_members[SECTIONS] = {
	[SECTION_SYSTEM] = "system",     [SECTION_TOPOLOGY] = "topology", [SECTION_PLAN] = "planned_tests",
	[SECTION_SUSPECTS] = "suspects", [SECTION_ACCOUNT] = "account",
};

#define FILES_A_RESULT 256

static inline uint32_t file_number(uint32_t result, uint32_t file)
{
	return result * FILES_A_RESULT + file;
}

/* Little-endian, as is every machine that csroute runs on. The data and a CRC-32 of it all follow. */
struct line_header {
	uint32_t run; /* tells the runs of one log apart */
	uint32_t number;
	uint32_t index; /* of the line in its piece */
	uint8_t kind;
} __attribute__((packed));

/* What zlib may refer to from a piece's first byte. It halves a result, and is part of the format. */
static const char embed_dictionary[] =
	"\"verdict\":\"skip\",\"reason\":\"\"verdict\":\"fail\",\"stage\":\"\",\"message\":\"\",\"details\":["
	"\""
	"\"variant\":\"\"evidence\":\"/evidence.json\",\"/perf.data\",\"/repeat.txt\",\"/workload\"]trbe-etf"
	"[{\"name\":\"route.cpu\",\"case\":\"route\",\"cpu\":,\"source\":\"etm\",\"sink\":\"tmc_etr0\","
	"\"sink_id\":\""
	"0000-etr\",\"seed\":,\"overflows\":0,\"losses\":0,\"repeat\":{\"csroute\":\"csroute run route --cpu "
	" --sink "
	" --seed \",\"perf\":\"taskset -c  perf record -o again.data -e cs_etm/@tmc_etr0/u --per-thread -- "
	"./workload "
	" 1 0\"},\"verdict\":\"pass\",\"unchecked\":[],\"runs\":1,\"failures\":0,\"milliseconds\":";
