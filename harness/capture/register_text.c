// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/capture/register_text.h"

#include <ctype.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"

/* A path may hold some of these, but not after a space or a value. */
static bool opens_line_comment(const char *line, const char *at)
{
	static const char *const marks[] = { "//", "--", "<-", "@", "!", "%" };
	bool may_be_path =
		at > line && !isspace((unsigned char)at[-1]) &&
		(line + strcspn(line, ":= \t") > at || !isxdigit((unsigned char)at[-1]) || *at != '/');

	for (size_t i = 0; !may_be_path && i < ARRAY_SIZE(marks); i++)
		if (text_starts_with(at, marks[i]))
			return true;
	return *at == '#' || *at == ';';
}

/* How many characters from `at` on mean nothing. */
static size_t ignored_length(const char *line, const char *at)
{
	if (opens_line_comment(line, at))
		return strcspn(at, "\n");
	/* At the start of a line, a square bracket opens a section. */
	if (*at == '(' || (*at == '[' && line + strspn(line, " \t") < at)) {
		size_t length = strcspn(at, *at == '(' ? ")\n" : "]\n");

		return at[length] && at[length] != '\n' ? length + 1 : 0;
	}
	return *at == '"';
}

bool register_text_clean(char *text, unsigned *open_line)
{
	const char *line = text;
	unsigned number = 1;

	for (char *at = text; (at = strchr(at, '\r')); at++)
		*at = at[1] == '\n' ? ' ' : '\n';
	for (char *at = text, *ignored_end = text; *at; at++) {
		if (at >= ignored_end && text_starts_with(at, "/*")) {
			*open_line = number;
			ignored_end = strstr(at + 2, "*/");
			if (!ignored_end)
				return false;
			ignored_end += 2;
		} else if (at >= ignored_end) {
			ignored_end = at + ignored_length(line, at);
		}
		if (*at == '\n') {
			line = at + 1;
			number++;
		} else if (at < ignored_end) {
			*at = ' ';
		}
	}
	return true;
}

bool register_name_exists(const char *name)
{
	static const char names[] =
		" trcacatr trcacvr trcauthstatus trcauxctlr trcbbctlr trcccctlr trccidcctlr trccidcvr trccidr"
		" trcclaimclr trcclaimset trccntctlr trccntrldvr trccntvr trcdevaff trcdevid trcdevtype "
		"trcdvcmr"
		" trcdvcvr trceventctlr trcextinselr trcidr trcimspec trcitctrl trciteedcr trclar trclsr "
		"trcoslar"
		" trcoslsr trcpdcr trcpdsr trcpidr trcprgctlr trcprocselr trcqctlr trcrsctlr trcrsr trcseqevr"
		" trcseqrstevr trcseqstr trcssccr trcsscsr trcsspcicr trcstallctlr trcstatr trcsyncpr "
		"trctsctlr"
		" trcvdarcctlr trcvdctlr trcvdsacctlr trcvictlr trcviiectlr trcvipcssctlr trcvissctlr"
		" trcvmidcctlr trcvmidcvr etmactr etmacvr etmauthstatus etmauxcr etmccr etmcidcmr etmcidcvr"
		" etmcntenr etmcntrldevr etmcntrldvr etmcntvr etmextinselr etmextoutevr etmfflr etmidr etmlsr"
		" etmoslsr etmpdcr etmpdsr etmscr etmsqr etmsr etmsyncfr etmtecr etmteevr etmtrigger etmtsevr"
		" etmtsscr etmvmidcvr ";
	autofree char *wanted = xcalloc(strlen(name) + 3, 1);
	char *end = stpcpy(wanted, " ");

	for (; *name; name++)
		if (!isdigit((unsigned char)*name))
			*end++ = *name;
	*end = ' ';
	return strcasestr(names, wanted);
}
