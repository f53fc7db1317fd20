// SPDX-License-Identifier: GPL-2.0-or-later
/* A trace unit's registers, by the names of its sysfs files or of Arm's manuals. */
#include "base/cpus.h"
#include "base/text.h"
#include "harness/capture/dump.h"
#include "harness/capture/reader.h"
#include "harness/capture/register_text.h"

#define SEPARATORS ":=, \t"
#define ETMIDR_PTM 0x300
#define TRCDEVARCH_ETE 0x5a13
/* A TRCIDR1 with this version leaves it to TRCDEVARCH. */
#define TRCIDR1_SEE_DEVARCH 0xff0

enum name {
	TRCIDR0,
	TRCIDR1,
	TRCIDR2,
	TRCIDR8,
	TRCDEVARCH,
	ETMIDR,
	ETMCCER,
	CONFIG,
	TRACE_ID,
	CPU,
	NAMES,
};

static const struct {
	enum name name;
	const char *file, *other_spelling;
} spellings[] = {
	{ TRCIDR0, "trcidr/trcidr0", NULL },
	{ TRCIDR1, "trcidr/trcidr1", NULL },
	{ TRCIDR2, "trcidr/trcidr2", NULL },
	{ TRCIDR8, "trcidr/trcidr8", NULL },
	{ TRCDEVARCH, "mgmt/trcdevarch", NULL },
	{ CONFIG, "mgmt/trcconfig", "trcconfigr" },
	{ TRACE_ID, "mgmt/trctraceid", "trctraceidr" },
	{ ETMIDR, "mgmt/etmidr", NULL },
	{ ETMCCER, "mgmt/etmccer", NULL },
	{ CONFIG, "mgmt/etmcr", NULL },
	{ TRACE_ID, "mgmt/etmtraceidr", NULL },
	{ CPU, "cpu", NULL },
};

struct unit {
	char *name; /* the folder that its files are in; may be empty */
	bool has[NAMES];
	uint32_t values[NAMES];
};

typedef VEC(struct unit) unit_list;

static bool add_tracer(struct capture *capture, const struct unit *unit, const char *path,
		       struct error *error)
{
	const uint32_t *values = unit->values;
	bool is_old = unit->has[ETMIDR];
	struct tracer tracer = { .cpu = unit->has[CPU] && values[CPU] < MAX_CPUS ? (int)values[CPU] : -1,
				 .trace_id = values[TRACE_ID] & 0x7f,
				 .config = values[CONFIG],
				 .config_is_unknown = !unit->has[CONFIG],
				 .idr0 = values[TRCIDR0],
				 .idr1 = values[TRCIDR1],
				 .idr2 = values[TRCIDR2],
				 .idr8 = values[TRCIDR8],
				 .devarch = values[TRCDEVARCH],
				 .etmidr = values[ETMIDR],
				 .etmccer = values[ETMCCER],
				 .ts_source = -1 };

	/* A funnel or a CTI has some of these names too, and an offline CPU's registers read as zeros. */
	if (!values[ETMIDR] && !values[TRCIDR0] && !values[TRCIDR1] && !values[TRCIDR2])
		return true;
	for (enum name name = TRCIDR0; !is_old && name <= TRCIDR2; name++)
		if (!unit->has[name])
			return error_set(error, "%s: %s%shas no %s", path, unit->name, *unit->name ? " " : "",
					 basename(spellings[name].file));
	if (is_old)
		tracer.protocol = (tracer.etmidr & ETMIDR_PTM) == ETMIDR_PTM ? PROTOCOL_PTM : PROTOCOL_ETMV3;
	else if ((uint16_t)tracer.devarch == TRCDEVARCH_ETE ||
		 (tracer.idr1 & TRCIDR1_SEE_DEVARCH) == TRCIDR1_SEE_DEVARCH)
		tracer.protocol = PROTOCOL_ETE;
	else
		tracer.protocol = PROTOCOL_ETMV4;
	vec_push(&capture->tracers, tracer);
	return true;
}

/* Frees the units. */
static bool add_tracers(struct capture *capture, unit_list *units, bool sound, const char *path,
			struct error *error)
{
	vec_for(unit, units) {
		sound = sound && add_tracer(capture, unit, path, error);
		free(unit->name);
	}
	vec_free(units);
	return sound &&
	       (capture->tracers.count ||
		error_set(error, "%s: has no trace unit's registers, such as trcidr0, trcidr1 and trcidr2",
			  path));
}

static bool set(struct unit *unit, enum name name, const char *text)
{
	uint64_t number;

	if (!(name == CPU ? text_to_number(text, &number) : text_to_hex(text, &number)) ||
	    number > UINT32_MAX)
		return false;
	unit->has[name] = true;
	unit->values[name] = number;
	return true;
}

static enum name name_of(const char *word)
{
	for (size_t i = 0; i < ARRAY_SIZE(spellings); i++)
		if (strcasecmp(word, basename(spellings[i].file)) == 0 ||
		    (spellings[i].other_spelling && strcasecmp(word, spellings[i].other_spelling) == 0))
			return spellings[i].name;
	return NAMES;
}

/* The files of one unit have the same path but for trcidr/ and mgmt/. With no paths, a repeated name starts
 * the next. */
static struct unit *unit_for(unit_list *units, const char *path, enum name name)
{
	autofree char *folder = xasprintf("/%.*s", (int)(basename(path) - path), path);

	*(strstr(folder, "/trcidr/") ?: strstr(folder, "/mgmt/") ?: strrchr(folder, '/')) = '\0';

	const char *own = folder + (*folder != '\0');

	for (size_t i = units->count; i--;) {
		if (strcmp(units->items[i].name, own) != 0)
			continue;
		if (!units->items[i].has[name])
			return &units->items[i];
		break;
	}
	vec_push(units, (struct unit){ .name = xstrdup(own) });
	return &units->items[units->count - 1];
}

struct listing {
	unit_list units;
	const char *heading;    /* the file whose lines follow, as `head FILE...` prints it */
	bool in_device_section; /* the [device] of a snapshot's .ini file, which has no registers */
};

/* Where the name of a register that we use ends, in a line that may open with a path. NULL if there is none.
 */
static char *end_of_used_name(char *line)
{
	for (char *part = line; part; part = strchr(part, '/') ? strchr(part, '/') + 1 : NULL) {
		char *end = part + strcspn(part, SEPARATORS "/"), word[16];

		snprintf(word, sizeof(word), "%.*s", (int)MIN(end - part, 15), part);
		if (*end != '/' && name_of(word) != NAMES)
			return end;
	}
	return NULL;
}

/* Ends the name at `end`, and gives the value that follows it. */
static char *split_value(char *end)
{
	char *value = end + strspn(end, SEPARATORS);

	for (char *last = strchr(value, '\0'); last > value && strchr(", \t", last[-1]);)
		*--last = '\0';
	*end = '\0';
	return value;
}

static bool take_value(struct listing *listing, const char *file, const char *value, struct error *error)
{
	enum name name = name_of(basename(file));

	if (listing->units.count >= MAX_CPUS)
		return error_set(error, "more than the limit of %d trace units", MAX_CPUS);
	/* The file of a device that belongs to no CPU says -1. */
	return set(unit_for(&listing->units, file, name), name, value) ||
	       (name == CPU && strcmp(value, "-1") == 0) ||
	       error_set(error, "%s is '%s', not %s", basename(file), value,
			 name == CPU ? "the number of a CPU" : "a number of 32 bits in hex");
}

/* Another file of sysfs, as grep prints it, or another of the tracer's registers. */
static bool is_unused(char *line)
{
	char *end = line + strcspn(line, SEPARATORS);
	uint64_t number;

	if (strchr(line, ':') && line[strcspn(line, "/= \t")] == '/')
		return true;
	return text_to_hex(split_value(end), &number) && register_name_exists(line);
}

/* As in "etm0/trcidr/trcidr0:0x1" and "TRCIDR0 = 0x1". */
static bool take_line(struct listing *listing, char *line, struct error *error)
{
	autofree char *whole = xstrdup(line);
	char *end;

	if (!*line)
		return true;
	if (text_starts_with(line, "==> ") && (end = strstr(line, " <=="))) {
		*end = '\0';
		listing->heading = line + strlen("==> ");
		return true;
	}
	if (*line == '[' && line[strcspn(line, "]")] && !line[strcspn(line, "]") + 1]) {
		listing->in_device_section = strcasecmp(line, "[device]") == 0;
		return true;
	}
	if ((end = end_of_used_name(line)))
		return take_value(listing, line, split_value(end), error);
	if (listing->heading && name_of(basename(listing->heading)) != NAMES)
		return take_value(listing, listing->heading, line, error);
	/* Those may hold anything but a register's name that is misspelt. */
	if ((listing->heading || listing->in_device_section) && strncasecmp(line, "trc", 3) != 0)
		return true;
	return is_unused(line) ||
	       error_set(error,
			 "'%.60s' is no tracer's register with its value, such as trcidr0:0x28000ea1; "
			 "correct it, or put # before it",
			 whole);
}

bool registers_from_text(struct capture *capture, const char *path, char *text, struct error *error)
{
	struct listing listing = { 0 };
	struct error problem = { "the comment that opens here is never closed" };
	unsigned number = 0, open_line;

	text += byte_order_mark_length(text);

	bool sound = register_text_clean(text, &open_line);

	if (!sound)
		number = open_line;
	for (char *line; sound && (line = strsep(&text, "\n")); number++)
		sound = take_line(&listing, text_trim(line), &problem);
	if (!sound)
		error_set(error, "%s: line %u: %s", path, number, problem.text);
	return add_tracers(capture, &listing.units, sound, path, error);
}

static void read_device(unit_list *units, const char *folder, const char *name)
{
	struct unit unit = { .name = xstrdup(name) };

	for (size_t i = 0; i < ARRAY_SIZE(spellings); i++) {
		autofree char *text = attribute_text("%s/%s/%s", folder, name, spellings[i].file);

		if (text)
			set(&unit, spellings[i].name, text);
	}
	vec_push(units, unit);
}

bool registers_from_sysfs(struct capture *capture, const char *root, struct error *error)
{
	autofree char *devices = xasprintf("%s/bus/coresight/devices", root);
	const char *folder = path_exists("%s", devices) ? devices : root;
	unit_list units = { 0 };

	if (!path_exists("%s/.", root))
		return error_set(error, "--sysfs %s: %m", root);

	/* One device's own folder has links to the others. */
	bool is_device = path_exists("%s/mgmt", folder) || path_exists("%s/trcidr", folder);
	name_list names = is_device ? (name_list){ 0 } : folder_list("%s", folder);

	if (is_device)
		read_device(&units, folder, "");
	vec_for(name, &names)
		read_device(&units, folder, *name);
	name_list_free(&names);
	return add_tracers(capture, &units, true, root, error);
}
