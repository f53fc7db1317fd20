// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "base/alloc.h"

char *text_trim(char *text)
{
	size_t start = 0, end = strlen(text);

	while (end && isspace((unsigned char)text[end - 1]))
		end--;
	while (start < end && isspace((unsigned char)text[start]))
		start++;
	memmove(text, text + start, end - start);
	text[end - start] = '\0';
	return text;
}

bool text_starts_with(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

size_t byte_order_mark_length(const char *text)
{
	static const char mark[] = "\ufeff";

	return text_starts_with(text, mark) ? strlen(mark) : 0;
}

bool text_to_number(const char *text, uint64_t *number)
{
	char *end;

	if (!isdigit((unsigned char)text[0]))
		return false;
	errno = 0;
	*number = strtoull(text, &end, strncasecmp(text, "0x", 2) == 0 ? 16 : 10);
	return !errno && !*end;
}

bool text_to_hex(const char *text, uint64_t *number)
{
	char *end;

	errno = 0;
	*number = strtoull(text, &end, 16);
	return isxdigit((unsigned char)text[0]) && !errno && !*end;
}

/* Jansson judges validity: a static binary on a bare board has no locale or iconv module to ask. */
static size_t character_length(const char *text)
{
	unsigned char lead = text[0];
	size_t length = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;

	if (lead < 0x80)
		return 1;
	json_auto_t *character = json_stringn(text, strnlen(text, length));
	return character ? length : 0;
}

char *text_valid_utf8(const char *text)
{
	char *valid = xcalloc(strlen(text) + 1, 3), *end = valid;

	while (*text) {
		size_t length = character_length(text);

		end = length ? mempcpy(end, text, length) : stpcpy(end, "\ufffd");
		text += length ? length : 1;
	}
	return valid;
}

void text_put_line(FILE *out, const char *text)
{
	autofree char *valid = text_valid_utf8(text);

	for (const char *at = valid; *at; at++) {
		if (iscntrl((unsigned char)*at) || text_starts_with(at, LAVA_MARK))
			fprintf(out, "\\x%02x", *at);
		else
			fputc(*at, out);
	}
}

char *text_shell_word(const char *text)
{
	static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/:@";

	if (*text && !text[strspn(text, plain)])
		return xstrdup(text);

	char *word = xcalloc(strlen(text) + 1, 4), *end = word;

	*end++ = '\'';
	for (; *text; text++)
		end = *text == '\'' ? stpcpy(end, "'\\''") : mempcpy(end, text, 1);
	*end = '\'';
	return word;
}

void json_put(FILE *out, const json_t *json, size_t flags)
{
	autofree char *text = json_dumps(json, flags);
	const char *rest = text ?: "";

	for (const char *mark; (mark = strstr(rest, LAVA_MARK)); rest = mark + 1)
		fprintf(out, "%.*s\\u003c", (int)(mark - rest), rest);
	fputs(rest, out);
}

json_t *json_text(const char *text)
{
	if (!text)
		return json_null();

	autofree char *valid = text_valid_utf8(text);
	return json_string(valid);
}

json_t *json_hex(uint64_t number)
{
	return json_sprintf("0x%" PRIx64, number);
}
