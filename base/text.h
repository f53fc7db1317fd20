// SPDX-License-Identifier: GPL-2.0-or-later
/* Text from users and boards. */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* LAVA obeys what follows this on a console, wherever in a line it stands. */
#define LAVA_MARK "<LAVA_"

/* Strips white space from both ends, in place. */
char *text_trim(char *text);
bool text_starts_with(const char *text, const char *prefix);
/* 0 unless `text` opens with the mark that Windows editors put before UTF-8. */
size_t byte_order_mark_length(const char *text);

/* The whole of `text` as a decimal or 0x number. */
bool text_to_number(const char *text, uint64_t *number);

/* The whole of `text` in hex, with or without 0x, as addresses and registers are written. */
bool text_to_hex(const char *text, uint64_t *number);

/* A copy, for the caller to free, with U+FFFD for each byte that is not UTF-8. */
char *text_valid_utf8(const char *text);

/* Writes valid UTF-8 that stays on its line and is no signal to LAVA, by spelling characters as \xNN. */
void text_put_line(FILE *out, const char *text);
/* json_dumpf() that gives LAVA no signal either. */
void json_put(FILE *out, const json_t *json, size_t flags);

/* One shell word, for the caller to free. */
char *text_shell_word(const char *text);

/* json_string() for any bytes; NULL gives JSON's null. */
json_t *json_text(const char *text);
json_t *json_hex(uint64_t number);
