// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/record/register_settings.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>

#include "base/random.h"
#include "base/text.h"
#include "harness/machine/registers.h"
#include "harness/machine/undo.h"
#include "harness/record/observation.h"
#include "harness/record/senders.h"

#define UNREADABLE UINT64_MAX

static uint32_t bits_of(uint64_t value, struct bit_field field)
{
	return field.width ? value >> field.shift & ((UINT64_C(1) << field.width) - 1) : value;
}

struct register_setting *setting_add(setting_list *settings, uint64_t *seed, unsigned offset,
				     struct bit_field stored, const char *name_format, ...)
{
	struct register_setting setting = { .offset = offset, .stored = stored };
	uint64_t value = random_next(seed);
	char name[64];
	va_list arguments;

	va_start(arguments, name_format);
	vsnprintf(name, sizeof(name), name_format, arguments);
	va_end(arguments);
	setting.name = xstrdup(name);
	for (int round = 0; round < SETTING_ROUNDS; round++, value = ~value)
		setting.values[round] = bits_of(value, (struct bit_field){ 0, stored.width });
	vec_push(settings, setting);
	return &settings->items[settings->count - 1];
}

void setting_list_free(setting_list *settings)
{
	vec_for(setting, settings) {
		free(setting->name);
		free(setting->shown_in);
	}
	vec_free(settings);
}

static const char *file_of(const struct register_setting *setting)
{
	return setting->file ?: setting->name;
}

uint64_t setting_read(const struct device *device, const struct register_setting *setting)
{
	autofree char *text = device_text(device, setting->shown_in ?: file_of(setting));
	uint64_t value;

	if (!text || !(setting->is_shown_in_hex ? text_to_hex(text, &value) : text_to_number(text, &value)))
		return UNREADABLE;
	return bits_of(value, setting->shown);
}

/* Hundreds of right answers would only swell the evidence. */
static void write_number(const struct device *device, const char *file, uint64_t value,
			 struct evidence *evidence)
{
	autofree char *text = xasprintf("%#" PRIx64, value);
	int refusal = device_write(device, file, text);

	if (refusal)
		observe_errno(evidence, 0, refusal, "writing %s to %s of %s", text, file, device->label);
}

static void write_round(const struct device *device, const setting_list *settings, int round,
			struct evidence *evidence)
{
	const struct register_setting *end = settings->items + settings->count;

	for (const struct register_setting *setting = settings->items, *next; setting < end; setting = next) {
		uint64_t value = setting->values[round] << (setting->shown_in ? 0 : setting->shown.shift);

		for (next = setting + 1; next < end && next->is_written_with_previous; next++)
			value |= next->values[round] << next->shown.shift;
		if (setting->index_file)
			write_number(device, setting->index_file, setting->index, evidence);
		write_number(device, file_of(setting), value, evidence);
	}
}

static void append_value(char **list, uint32_t value)
{
	autofree char *earlier = *list;

	*list = xasprintf("%s%s%#x", earlier ?: "", earlier ? " " : "", value);
}

static void read_round(const struct device *device, const setting_list *settings, int round,
		       const struct register_window *window, struct evidence *evidence)
{
	struct register_facts *facts = register_facts_of(evidence);
	size_t right = 0, field = 0;

	vec_for(setting, settings) {
		uint64_t shown = setting_read(device, setting);

		if (shown == setting->values[round])
			right++;
		else
			observe_number(evidence, setting->values[round], shown, "%s of %s", setting->name,
				       device->label);
		if (!window->words || !setting->stored.width)
			continue;
		if (!round)
			vec_push(&facts->fields,
				 (struct field_facts){ .name = xstrdup(setting->name),
						       .may_be_absent = setting->may_be_absent });
		append_value(&facts->fields.items[field].written,
			     setting->held_back_in >> round & 1 ? 0 : setting->values[round]);
		append_value(&facts->fields.items[field++].seen,
			     bits_of(window->words[setting->offset / sizeof(uint32_t)], setting->stored));
	}
	observe_number(evidence, settings->count, right, "the number of settings of %s that read back",
		       device->label);
}

static void try_bad_values(const struct device *device, const setting_list *settings,
			   struct evidence *evidence)
{
	vec_for(setting, settings) {
		autofree char *limit = xasprintf("%u", setting->limit);

		if (setting->may_be_absent || setting->is_written_with_previous)
			continue;
		observe_write(evidence, device, file_of(setting), "z", EINVAL);
		if (setting->limit)
			observe_write(evidence, device, file_of(setting), limit, EINVAL);
	}
}

static bool open_through(const struct device *device, const struct route *route, struct evidence *evidence)
{
	struct register_facts *facts = register_facts_of(evidence);

	facts->device = facts->device ?: xstrdup(device->label);
	facts->refusal = route_open(route, evidence);
	return !facts->refusal;
}

bool settings_note(const struct device *device, const struct route *route, struct evidence *evidence)
{
	struct error error;

	if (!open_through(device, route, evidence))
		return false;

	bool noted = undo_note_settings(device, &error);

	route_close(route, evidence);
	return noted || evidence_error(evidence, "%s", error.text);
}

bool settings_try(const struct device *device, const struct route *route, const setting_list *settings,
		  struct evidence *evidence)
{
	struct register_window window;
	struct error error;
	int round = 0;

	if (!registers_map(&window, device, &error))
		register_facts_of(evidence)->no_access = xstrdup(error.text);
	try_bad_values(device, settings, evidence);
	for (; round < SETTING_ROUNDS; round++) {
		write_round(device, settings, round, evidence);
		if (!open_through(device, route, evidence))
			break;
		read_round(device, settings, round, &window, evidence);
		route_close(route, evidence);
	}
	registers_unmap(&window);
	return round == SETTING_ROUNDS;
}
