// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/masking.h"

#include <ctype.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"

#define HEX_DIGITS "0123456789abcdefABCDEF"
/* The workload, and every register of 32 bits, lie below. */
#define LEAST_PRIVATE_ADDRESS (UINT64_C(1) << 36)
/* No randomisation changes an address within its page. */
#define PAGE_OFFSET_DIGITS 3
#define REGISTER_DIGITS 16
/* Small numbers of either sign: counts, error codes and offsets from NULL. */
#define SMALL 0x10000
#define LEAST_WORDS_IN_A_DUMP 4
#define LEAST_BYTES_IN_A_DUMP 8

static bool shows_private;

void console_show_private(void)
{
	shows_private = true;
}

bool console_shows_private(void)
{
	return shows_private;
}

static size_t word_length(const char *text)
{
	size_t length = 0;

	while (isalnum((unsigned char)text[length]))
		length++;
	return length;
}

static bool is_hex(const char *word, size_t length)
{
	return length && strspn(word, HEX_DIGITS) == length;
}

static bool is_small(const char *digits)
{
	return strtoull(digits, NULL, 16) + SMALL < 2 * SMALL;
}

/* As %px and a register dump print it. A seed may have as many digits, all of them decimal. */
static bool is_register(const char *word, size_t length)
{
	return length == REGISTER_DIGITS && is_hex(word, length) && !is_small(word) &&
	       (*word == '0' || strspn(word, "0123456789") < length);
}

static bool is_address(const char *word, size_t length)
{
	return length > 2 && strncasecmp(word, "0x", 2) == 0 && is_hex(word + 2, length - 2) &&
	       strtoull(word, NULL, 16) >= LEAST_PRIVATE_ADDRESS && !is_small(word);
}

/* How much of the text is a row of bytes or of 32-bit words, such as the "Code:" of an oops. */
static size_t dump_length(const char *text, size_t digits)
{
	size_t words = 0, length = 0;

	for (size_t at = 0; word_length(text + at) == digits && is_hex(text + at, digits); words++) {
		length = at + digits;
		at = length + strspn(text + length, " ()");
	}
	return words >= (digits == 2 ? LEAST_BYTES_IN_A_DUMP : LEAST_WORDS_IN_A_DUMP) ? length : 0;
}

char *text_masked(const char *text)
{
	char *masked = xstrdup(text);

	for (char *at = masked; *at;) {
		size_t length = word_length(at);
		size_t dump = length == 2 || length == 8 ? dump_length(at, length) : 0;

		for (size_t i = 0; i < dump; i++)
			at[i] = isxdigit((unsigned char)at[i]) ? '?' : at[i];
		if (is_register(at, length))
			memset(at, '?', length);
		else if (is_address(at, length))
			memset(at + 2, '?', length - 2 - PAGE_OFFSET_DIGITS);
		at += length ?: 1;
	}
	return masked;
}

json_t *json_masked(const json_t *json)
{
	if (json_is_string(json)) {
		autofree char *masked = text_masked(json_string_value(json));

		return json_string(masked);
	}

	json_t *copy = json_copy((json_t *)json), *inner;
	const char *key;
	size_t i;

	json_array_foreach(json, i, inner)
		json_array_set_new(copy, i, json_masked(inner));
	json_object_foreach((json_t *)json, key, inner)
		json_object_set_new(copy, key, json_masked(inner));
	return copy;
}
