// SPDX-License-Identifier: GPL-2.0-or-later
/* PTT entries as a summary, JSON, one line each, or word by word. */
#include <inttypes.h>

#include "base/text.h"
#include "harness/decode/decoding.h"
#include "harness/decode/ptt/ptt.h"

#define PCI_IDS (UINT16_MAX + 1)
#define REQUESTERS_SHOWN 16

struct tally {
	uint64_t entries, empty, errors, payload_bytes, by_word_count[8 + 1];
	uint64_t by_requester[PCI_IDS];
	json_t *by_kind;
};

struct pci_name {
	char text[sizeof("00:00.0")];
};

static struct pci_name pci_name(uint16_t id)
{
	struct pci_name name;

	snprintf(name.text, sizeof(name.text), "%02x:%02x.%x", id >> 8, id >> 3 & 0x1f, id & 7);
	return name;
}

static const char *kind_name(const struct ptt_entry *entry)
{
	return entry->kind ? entry->kind->name : "invalid";
}

static const char *class_name(enum tlp_class class)
{
	return class == TLP_POSTED ? "posted" : class == TLP_NON_POSTED ? "non-posted" : "completion";
}

static json_t *layout_json(const struct ptt_entry *entry)
{
	switch (entry->kind->layout) {
	case TLP_RESPONSE:
		return json_pack("{si si si si}", "completer", entry->completer, "status", entry->status,
				 "byte_count", entry->byte_count, "lower_address", (int)entry->address);
	case TLP_MESSAGE:
		return json_pack("{si}", "message_code", entry->message_code);
	case TLP_CONFIGURATION:
		return json_pack("{si si si}", "completer", entry->completer, "register", (int)entry->address,
				 "first_be", entry->first_enables);
	default:
		return json_pack("{so si si}", "address", json_hex(entry->address), "first_be",
				 entry->first_enables, "last_be", entry->last_enables);
	}
}

static json_t *entry_json(const struct fragment *fragment, const struct ptt_entry *entry)
{
	bool packed = entry->word_count == 4;
	json_t *json = json_pack("{so si ss si si si si si si sI sI}", "offset",
				 json_hex(fragment->offset + entry->offset), "words", entry->word_count,
				 "kind", kind_name(entry), "fmt", entry->fmt, "type", entry->type, "t9",
				 entry->t9, "t8", entry->t8, "th", entry->th, "length", entry->length, "time",
				 (json_int_t)entry->time, packed ? "so" : "prefix",
				 (json_int_t)(packed ? entry->so : entry->prefix));

	if (entry->kind) {
		json_object_update_new(json, json_pack("{ss si si}", "class", class_name(entry->kind->class),
						       "requester", entry->requester, "tag", entry->tag));
		json_object_update_new(json, layout_json(entry));
	}
	return json;
}

/* An entry as JSON takes a hundred times its size, so they are written as they come. */
static void stream_entries(struct decoding *decoding)
{
	const char *separator = "";
	struct ptt_entry entry;

	vec_for(fragment, &decoding->capture->fragments) {
		struct ptt_reader reader = { .bytes = fragment->bytes, .size = fragment->size };

		while (ptt_next(&reader, &entry) && !ferror(decoding->out)) {
			if (entry.zero)
				continue;

			json_auto_t *json = entry_json(fragment, &entry);

			fprintf(decoding->out, "%s\n    ", separator);
			json_put(decoding->out, json, 0);
			separator = ",";
		}
	}
}

static void write_tlp(FILE *out, const struct ptt_entry *entry)
{
	if (!entry->kind) {
		fprintf(out, "invalid  fmt %u type %#x\n", entry->fmt, entry->type);
		return;
	}
	fprintf(out, "%-8s requester %s tag 0x%03x length %u", entry->kind->name,
		pci_name(entry->requester).text, entry->tag, entry->length);
	if (entry->kind->layout == TLP_RESPONSE)
		fprintf(out, " completer %s status %u byte-count %u\n", pci_name(entry->completer).text,
			entry->status, entry->byte_count);
	else if (entry->kind->layout == TLP_MESSAGE)
		fprintf(out, " code 0x%02x\n", entry->message_code);
	else if (entry->kind->layout == TLP_CONFIGURATION)
		fprintf(out, " target %s register 0x%03" PRIx64 "\n", pci_name(entry->completer).text,
			entry->address);
	else
		fprintf(out, " address 0x%" PRIx64 "\n", entry->address);
}

/* As perf 7.3 lays it out, with the highest byte first and without the marker and the reserved word. */
static void write_words(FILE *out, const struct ptt_entry *entry)
{
	static const char *const names[] = { NULL,         "Prefix",     "Header DW0", "Header DW1",
					     "Header DW2", "Header DW3", NULL,         "Time" };

	for (unsigned i = 0; i < entry->word_count; i++) {
		const char *name = names[entry->word_count == 4 ? i + 2 : i];
		uint32_t word = entry->words[i];

		if (!name)
			continue;
		fprintf(out, ".  %08zx: %02x %02x %02x %02x %32s", entry->offset + i * sizeof(word),
			word >> 24, word >> 16 & 0xff, word >> 8 & 0xff, word & 0xff, "");
		if (i)
			fprintf(out, "%s\n", name);
		else
			fprintf(out, "Format %x Type %x T9 %x T8 %x TH %x SO %x Length %x Time %x\n",
				entry->fmt, entry->type, entry->t9, entry->t8, entry->th, entry->so,
				entry->length, entry->time);
	}
	fputs("#  ", out);
	write_tlp(out, entry);
}

static void count_entry(struct tally *tally, const struct ptt_entry *entry)
{
	json_t *count = json_object_get(tally->by_kind, kind_name(entry));

	if (count)
		json_integer_set(count, json_integer_value(count) + 1);
	else
		json_object_set_new(tally->by_kind, kind_name(entry), json_integer(1));
	tally->entries++;
	tally->by_word_count[entry->word_count]++;
	if (!entry->kind)
		return;
	tally->by_requester[entry->requester]++;
	if (entry->fmt & 2)
		tally->payload_bytes += sizeof(uint32_t) * (entry->length ?: 1024);
}

static void report_damage(struct decoding *decoding, struct tally *tally, uint64_t count, uint64_t offset,
			  const char *message)
{
	if (!count)
		return;

	size_t index =
		decoding_problem(decoding, PROBLEM_ERROR, "bad-packet", NO_TRACE_ID, offset, "%s", message);

	decoding->problems.items[index].count += count - 1;
	tally->errors += count;
}

static void read_fragment(struct decoding *decoding, struct tally *tally, const struct fragment *fragment)
{
	struct ptt_reader reader = { .bytes = fragment->bytes, .size = fragment->size };
	uint64_t invalid = 0, first_invalid = 0;
	struct ptt_entry entry;

	if (decoding->format == DECODE_PACKETS)
		fprintf(decoding->out, ". ... HISI PTT data: size %" PRIu64 " bytes\n", fragment->size);
	while (ptt_next(&reader, &entry) && !ferror(decoding->out)) {
		tally->empty += entry.zero;
		if (entry.zero)
			continue;
		count_entry(tally, &entry);
		if (!entry.kind && !invalid++)
			first_invalid = entry.offset;
		if (decoding->format == DECODE_PACKETS)
			write_words(decoding->out, &entry);
		if (decoding->format == DECODE_SAMPLES) {
			fprintf(decoding->out, "%10" PRIu32 " ", entry.time);
			write_tlp(decoding->out, &entry);
		}
	}
	report_damage(decoding, tally, reader.errors, fragment->offset + reader.first_error,
		      "an entry is cut short or lacks the 8DW marker");
	report_damage(decoding, tally, invalid, fragment->offset + first_invalid,
		      "an entry's Fmt and Type name no kind of TLP");
}

static void write_summary(FILE *out, const struct tally *tally)
{
	unsigned requesters = 0;
	const char *kind;
	json_t *count;

	fprintf(out,
		"PTT entries: %" PRIu64 " (%" PRIu64 " 4DW, %" PRIu64 " 8DW), all zero: %" PRIu64
		", errors: %" PRIu64 "\n",
		tally->entries, tally->by_word_count[4], tally->by_word_count[8], tally->empty,
		tally->errors);
	if (!tally->entries)
		return;
	fprintf(out, "Data carried: %" PRIu64 " bytes\n\n%-10s %10s\n", tally->payload_bytes, "TLP", "Count");
	json_object_foreach(tally->by_kind, kind, count)
		fprintf(out, "%-10s %10lld\n", kind, json_integer_value(count));
	fprintf(out, "\n%-10s %10s\n", "Requester", "Count");
	for (unsigned id = 0; id < PCI_IDS; id++)
		if (tally->by_requester[id] && requesters++ < REQUESTERS_SHOWN)
			fprintf(out, "%-10s %10" PRIu64 "\n", pci_name(id).text, tally->by_requester[id]);
	if (requesters > REQUESTERS_SHOWN)
		fprintf(out, "and %u more\n", requesters - REQUESTERS_SHOWN);
}

bool ptt_report(struct decoding *decoding, struct error *error)
{
	if (decoding->itrace || decoding->fields)
		return error_set(error, "%s: holds PTT, to which --itrace and --fields do not apply",
				 decoding->capture->path);

	autofree struct tally *tally = xcalloc(1, sizeof(*tally));
	json_auto_t *by_kind = tally->by_kind = json_object();

	vec_for(fragment, &decoding->capture->fragments)
		read_fragment(decoding, tally, fragment);
	if (tally->empty && !tally->entries)
		decoding_problem(decoding, PROBLEM_ERROR, "all-zero", NO_TRACE_ID, NO_OFFSET,
				 "every entry is zero: the device wrote nothing, as happens when its DMA "
				 "reset times out");
	if (decoding->format == DECODE_SUMMARY)
		write_summary(decoding->out, tally);
	json_object_update_new(decoding->json,
			       json_pack("{sI sI sI sO}", "errors", (json_int_t)tally->errors, "zero_entries",
					 (json_int_t)tally->empty, "data_bytes",
					 (json_int_t)tally->payload_bytes, "kinds", by_kind));
	decoding->long_list = (struct long_list){ "entries", stream_entries };
	return true;
}
