// SPDX-License-Identifier: GPL-2.0-or-later
/* Breaches against the table of known bugs that the build made, with no boot. */
#include <unistd.h>

#include "base/text.h"
#include "fixtures/vboard/launcher/boot/breaches.h"
#include "fixtures/vboard/launcher/boot/known_bugs.h"
#include "fixtures/vboard/launcher/host/parts.h"
#include "fixtures/vboard/model/interface/breach_record.h"
#include "fixtures/vboard/model/interface/rules.h"
#include "tests/unit/unit.h"

static struct error error;

static const char *text_of(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key)) ?: "";
}

static struct declared_bugs declare(const char *text)
{
	autofree char *path = xasprintf("%s/expect", unit_scratch());
	struct declared_bugs declared;

	CHECK(file_replace(path, text, strlen(text), &error) && declared_bugs_read(&declared, path, &error));
	return declared;
}

/* The line that fails the run, or "excused NAME". */
static char *fate(enum cause cause, const char *console, const char *expect)
{
	struct breach_record record = { .rule = RULE_CONTEXT_LOST,
					.cause = cause,
					.offset = NO_REGISTER,
					.device = "/trbe",
					.message = "any words" };
	struct declared_bugs declared = declare(expect);
	struct breaches breaches;

	CHECK(breaches_open(&breaches, &(struct kernel){ 0 }, &declared, &error));
	breaches.console = memory_file("console");
	dprintf(breaches.console, "[    0.000000] %s (builder@host)\r\n", console);
	CHECK(write(breaches.log, &record, sizeof(record)) == sizeof(record));
	return breaches_collect(&breaches)
		       ? breach_line(json_array_get(breaches.fresh, 0))
		       : xasprintf("excused %s", text_of(json_array_get(breaches.known, 0), "known_bug"));
}

#define OLD "Linux version 6.12.117+deb13-arm64"
#define FIXED "Linux version 7.3.8+deb13-arm64"
#define EXCUSED "excused trbe-lost-in-idle"
#define UNNAMED "rule context-lost, device /trbe: any words"
#define RETURNED "rule context-lost, device /trbe: the known bug trbe-lost-in-idle has returned: any words"

TEST(a_known_breach_is_excused_only_until_its_fix)
{
	CHECK_TEXT(fate(CAUSE_TRBE_ENABLED_IN_IDLE, OLD, ""), EXCUSED);
	CHECK_TEXT(fate(CAUSE_TRBE_ENABLED_IN_IDLE, FIXED, ""), RETURNED);
	CHECK_TEXT(fate(CAUSE_TRBE_ENABLED_IN_IDLE, "no banner", ""), UNNAMED);
	CHECK_TEXT(fate(CAUSE_TRBE_ENABLED_OFFLINE, OLD, ""), UNNAMED);
}

TEST(a_declaration_excuses_its_own_bug_however_it_is_typed)
{
	static const char *const excusing[] = {
		"bug trbe-lost-in-idle our tree lacks the fix",
		"\xef\xbb\xbf BUG:\tTRBE-lost-in-idle: no fix\r\n",
		"# ours\r\n\r\nskip spe\rbug catu-left-enabled , 'trbe-lost-in-idle' no fix\n",
	};
	static const char *const others[] = {
		"bug catu-left-enabled unlike trbe-lost-in-idle",
		"# bug trbe-lost-in-idle is fixed now",
		"xfail trbe-lost-in-idle is no test",
	};

	for (size_t i = 0; i < ARRAY_SIZE(excusing); i++)
		CHECK_TEXT(fate(CAUSE_TRBE_ENABLED_IN_IDLE, FIXED, excusing[i]), EXCUSED);
	for (size_t i = 0; i < ARRAY_SIZE(others); i++)
		CHECK_TEXT(fate(CAUSE_TRBE_ENABLED_IN_IDLE, FIXED, others[i]), RETURNED);
	CHECK_EQUAL(declare(excusing[2]).other_line, 3);
}

static bool explains(const char *cause, const char *device, int offset, const char *caller)
{
	json_t *bug =
		json_pack("{s:[{s:s, s:s, s:s, s:s, s:i}]}", "breaches", "rule", "no-such-register", "cause",
			  "absent-register", "device", "*/etm@*", "function", "etm4_*", "offset", 0x2c0);

	return known_bug_explains(bug, json_pack("{s:s, s:s, s:s, s:i, s:[s, s]}", "rule", "no-such-register",
						 "cause", cause, "device", device, "offset", offset,
						 "call_chain", "inner", caller));
}

TEST(every_part_of_a_signature_counts)
{
	CHECK(explains("absent-register", "/soc/etm@1", 0x2c0, "etm4_enable_hw"));
	CHECK(!explains("absent-feature", "/soc/etm@1", 0x2c0, "etm4_enable_hw"));
	CHECK(!explains("absent-register", "/soc/cti@1", 0x2c0, "etm4_enable_hw"));
	CHECK(!explains("absent-register", "/soc/etm@1", 0x2c4, "etm4_enable_hw"));
	CHECK(!explains("absent-register", "/soc/etm@1", 0x2c0, "tmc_probe"));
}

/* Or a bug would be excused in a test and said to have returned in a breach, in the same boot. */
TEST(the_launcher_and_csroute_agree_on_which_kernels_have_a_fix)
{
	static const char *const releases[] = {
		"5.10.0-36-arm64", "6.1.0-42-arm64",       "6.3.0-rc1", "6.12",       "6.12.52",
		"6.12.53",         "6.12.117+deb13-arm64", "6.13.200",  "7.3.0-rc7+", "7.3.0-0.rc2.fc45",
		"7.3.0",           "7.10.0-rc1",           "10.0",      "vendor"
	};
	char *csroute = text_shell_word(own_file("../csroute"));
	size_t fixes = 0;

	for (size_t i = 0, j; i < ARRAY_SIZE(releases); i++) {
		/* NOLINTNEXTLINE(cert-env33-c) */
		FILE *out = popen(xasprintf("%s bugs --format json --kernel %s", csroute, releases[i]), "r");
		json_t *bugs = json_object_get(json_loadf(out, 0, NULL), "bugs"), *bug;

		pclose(out);
		json_array_foreach(bugs, j, bug) {
			bool fixed = json_is_true(json_object_get(bug, "fixed"));

			if (strcmp(text_of(bug, "program"), "linux") == 0 &&
			    known_bug_is_fixed(bug, releases[i]) != fixed)
				unit_fail(__FILE__, __LINE__, "%s on %s", text_of(bug, "name"), releases[i]);
			fixes += fixed;
		}
	}
	CHECK(fixes > ARRAY_SIZE(releases));
}
