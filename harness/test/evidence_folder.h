// SPDX-License-Identifier: GPL-2.0-or-later
/* Evidence on disk: a folder with evidence.json and the files that it names. */
#pragma once

#include "harness/test/evidence.h"

#define EVIDENCE_FILE "evidence.json"

struct evidence *evidence_load(const char *folder, struct error *error);
bool evidence_save(const struct evidence *evidence, const char *folder, struct error *error);
/* Whether the folder has its facts and every file that they name, whichever csroute wrote them. */
bool evidence_is_whole(const char *folder);
/* One file of evidence, which is its owner's alone. A program may be run, to repeat the test with perf. */
bool evidence_write_file(const char *path, const char *bytes, size_t size, struct error *error);
