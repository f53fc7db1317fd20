// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/machine/pmu.h"

#include <string.h>

#include "base/cpus.h"
#include "base/file.h"
#include "base/text.h"

#define CONFIG_WORDS 5

/* Some bits of one of the attribute's configuration words. */
struct field {
	size_t word;
	uint64_t mask;
};

static bool read_field(const char *pmu, const char *term, struct field *field)
{
	static const char *const words[CONFIG_WORDS] = { "config:", "config1:", "config2:", "config3:",
							 "config4:" };
	autofree char *format = attribute_text(PMU_FOLDER "/%s/format/%s", pmu, term);
	struct cpus bits = { 0 }; /* "4-7,28" is the syntax of a CPU list */

	if (!format)
		return false;
	for (field->word = 0; !text_starts_with(format, words[field->word]);)
		if (++field->word == ARRAY_SIZE(words))
			return false;
	if (!cpus_parse(&bits, strchr(format, ':') + 1))
		return false;
	field->mask = bits.words[0];
	return true;
}

static bool set_term(const char *pmu, char *term, uint64_t configs[CONFIG_WORDS], struct error *error)
{
	const char *name = strsep(&term, "=");
	uint64_t value = 1;
	struct field field;

	if (term && !text_to_number(term, &value))
		return error_set(error, "%s: '%s' is not a number", name, term);
	if (!read_field(pmu, name, &field))
		return error_set(error, "%s has no term '%s' under format/", pmu, name);

	for (uint64_t left = field.mask; left; left &= left - 1, value >>= 1)
		if (value & 1)
			configs[field.word] |= left & -left;
	return value == 0 || error_set(error, "%s is too large for %s's term '%s'", term, pmu, name);
}

bool pmu_configure_all(const char *pmu, const char *terms, struct perf_event_attr *attr,
		       struct attr_extras *extras, struct error *error)
{
	uint64_t configs[CONFIG_WORDS] = { 0 }, type;
	autofree char *copy = xstrdup(terms);

	if (!attribute_number(&type, PMU_FOLDER "/%s/type", pmu))
		return error_set(error, "this machine has no %s PMU; 'csroute doctor' says why", pmu);
	attr->type = type;
	for (char *rest = copy, *term; (term = strsep(&rest, ","));)
		if (*term && !set_term(pmu, term, configs, error))
			return false;
	attr->config |= configs[0];
	attr->config1 |= configs[1];
	attr->config2 |= configs[2];
	extras->config3 |= configs[3];
	extras->config4 |= configs[4];
	return true;
}

bool pmu_configure(const char *pmu, const char *terms, struct perf_event_attr *attr, struct error *error)
{
	struct attr_extras extras = { 0 };

	return pmu_configure_all(pmu, terms, attr, &extras, error) &&
	       (!(extras.config3 | extras.config4) ||
		error_set(error, "'%s' needs config3 or config4", terms));
}

static uint64_t extract(uint64_t word, uint64_t mask)
{
	uint64_t value = 0, place = 1;

	for (uint64_t left = mask; left; left &= left - 1, place <<= 1)
		if (word & left & -left)
			value |= place;
	return value;
}

uint64_t pmu_term_value(const char *pmu, const char *term, const struct perf_event_attr *attr)
{
	const uint64_t configs[CONFIG_WORDS] = { attr->config, attr->config1, attr->config2 };
	struct field field;

	return read_field(pmu, term, &field) ? extract(configs[field.word], field.mask) : 0;
}

uint64_t pmu_term_maximum(const char *pmu, const char *term)
{
	struct field field;

	return read_field(pmu, term, &field) ? extract(UINT64_MAX, field.mask) : 0;
}
