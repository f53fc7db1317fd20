// SPDX-License-Identifier: GPL-2.0-or-later
#include "results/embed.h"

#include <resolv.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>
#include <zlib.h>

#include "base/file.h"
#include "base/masking.h"
#include "base/random.h"
#include "base/text.h"
#include "results/embed_format.h"

/* Trace seldom shrinks to less than this share, so a larger file is not worth compressing to find out. */
#define BEST_COMPRESSION 64

struct embedder {
	FILE *out;
	const char *folder;
	uint32_t run, starts;
	size_t room;
};

static void put_line(FILE *out, const struct line_header *header, const uint8_t *data, size_t size)
{
	uint8_t line[sizeof(*header) + LINE_DATA_BYTES + sizeof(uint32_t)];
	uint8_t *end = mempcpy(mempcpy(line, header, sizeof(*header)), data, size);
	uint32_t checksum = crc32(0, line, end - line);
	char text[LINE_CHARACTERS + 1];

	end = mempcpy(end, &checksum, sizeof(checksum));
	b64_ntop(line, end - line, text, sizeof(text));
	fprintf(out, "# " EMBED_MARK "%c%s%c\n", EMBED_OPEN, text, EMBED_CLOSE);
}

static void put_piece(FILE *out, struct line_header header, const char *bytes, size_t size)
{
	z_stream stream = { .next_in = (Bytef *)bytes, .avail_in = size };
	uint8_t data[LINE_DATA_BYTES];

	deflateInit(&stream, Z_DEFAULT_COMPRESSION);
	deflateSetDictionary(&stream, (const Bytef *)embed_dictionary, strlen(embed_dictionary));
	for (int status = Z_OK; status == Z_OK; header.index++) {
		stream.next_out = data;
		stream.avail_out = sizeof(data);
		status = deflate(&stream, Z_FINISH);
		if (stream.avail_out < sizeof(data))
			put_line(out, &header, data, sizeof(data) - stream.avail_out);
	}
	deflateEnd(&stream);
}

static void put_json(const struct embedder *embedder, enum piece_kind kind, uint32_t number,
		     const json_t *json)
{
	autofree char *text = json_dumps(json, JSON_COMPACT | JSON_REAL_PRECISION(15));

	put_piece(embedder->out, (struct line_header){ embedder->run, number, 0, kind }, text, strlen(text));
	console_flush(embedder->out);
}

static void put_sections(const struct embedder *embedder, const json_t *run, enum section first,
			 enum section last)
{
	for (enum section section = first; section <= last; section++) {
		const char *key = section_members[section];
		json_auto_t *part = json_pack("{s:O*}", key, json_object_get(run, key));

		put_json(embedder, PIECE_SECTION, section, part);
	}
}

struct embedder *embed_begin(FILE *out, const json_t *run, const char *folder, size_t limit)
{
	struct embedder *embedder = xcalloc(1, sizeof(*embedder));
	json_auto_t *head = json_copy((json_t *)run);
	struct timespec now;

	/* From the clock, since a board that has just booted may wait long for random numbers. */
	clock_gettime(CLOCK_REALTIME, &now);
	*embedder = (struct embedder){ out, folder,
				       random_next(&(uint64_t){ (uint64_t)now.tv_sec << 30 | now.tv_nsec }),
				       0, limit };
	json_object_del(head, "results");
	for (enum section section = SECTION_SYSTEM; section < SECTION_END; section++)
		json_object_del(head, section_members[section]);
	put_json(embedder, PIECE_SECTION, SECTION_HEAD, head);
	put_sections(embedder, run, SECTION_SYSTEM, SECTION_PLAN);
	return embedder;
}

void embed_running(struct embedder *embedder, const json_t *names)
{
	if (embedder)
		put_json(embedder, PIECE_RUNNING, embedder->starts++, names);
}

/* Adds to `files` the path that each has in the log, and under it the place where it lies. */
static void list_files(const char *folder, const char *path, json_t *files)
{
	name_list names = folder_list("%s", folder);

	vec_for(name, &names) {
		autofree char *place = xasprintf("%s/%s", folder, *name),
			      *inner = xasprintf("%s/%s", path, *name);

		if (path_exists("%s/.", place))
			list_files(place, inner, files);
		else
			json_object_set_new(files, inner, json_string_nocheck(place));
	}
	name_list_free(&names);
}

static bool put_file(const struct embedder *embedder, FILE *out, uint32_t number, const char *path,
		     const char *place)
{
	struct error error;
	size_t size, start = strlen(path) + 1;
	autofree char *bytes = file_read(place, MIN(embedder->room * BEST_COMPRESSION, EMBED_PIECE_LIMIT / 2),
					 &size, &error);

	if (!bytes)
		return false;

	autofree char *piece = xcalloc(start + size, 1);

	memcpy(mempcpy(piece, path, start), bytes, size);
	put_piece(out, (struct line_header){ embedder->run, number, 0, PIECE_FILE }, piece, start + size);
	return true;
}

/* The lines for all of the files, for the caller to free; or NULL, since half of the evidence cannot be
 * judged. */
static char *encode_files(struct embedder *embedder, size_t index, json_t *files)
{
	char *text = NULL;
	size_t size = 0, number = 0;
	FILE *out = open_memstream(&text, &size);
	bool fits = json_object_size(files) <= FILES_A_RESULT;
	const char *path;
	json_t *place;

	json_object_foreach(files, path, place)
		fits = fits &&
		       put_file(embedder, out, file_number(index, number++), path,
				json_string_value(place)) &&
		       fflush(out) == 0 && size <= embedder->room;
	fclose(out);
	if (!fits) {
		free(text);
		return NULL;
	}
	embedder->room -= size;
	return text;
}

void embed_result(struct embedder *embedder, size_t index, const json_t *result)
{
	if (!embedder)
		return;

	const char *name = member_text(result, "evidence"), *path;
	bool whole = console_shows_private(), wanted = *name && verdict_is_failure(result_verdict(result));
	autofree char *folder = xasprintf("%s/%s%s", embedder->folder, name, whole ? "" : "/" CONSOLE_COPY);
	json_auto_t *piece = json_pack("[o]", whole ? json_deep_copy(result) : json_masked(result));
	json_auto_t *files = json_object();
	json_t *place;

	if (wanted)
		list_files(folder, name, files);

	autofree char *lines = encode_files(embedder, index, files);

	json_object_foreach(lines ? files : NULL, path, place)
		json_array_append_new(piece, json_string(path));
	put_json(embedder, PIECE_RESULT, index, piece);
	fputs(lines ?: "", embedder->out);
	if (!lines || (wanted && !json_object_size(files)))
		tap_comment(embedder->out, "The evidence of %s is not embedded: %s",
			    member_text(result, "name"),
			    lines ? "judging it takes data that may be private; --show-private embeds it"
				  : "it does not fit --embed-limit");
	console_flush(embedder->out);
}

void embed_end(struct embedder *embedder, const json_t *run)
{
	if (!embedder)
		return;

	json_auto_t *end = json_pack("{s:I, s:O, s:o, s:O*}", "finished",
				     (json_int_t)json_array_size(json_object_get(run, "results")), "complete",
				     json_object_get(run, "complete"), "running", run_running(run),
				     "baseline", json_object_get(run, "baseline"));

	put_sections(embedder, run, SECTION_SUSPECTS, SECTION_ACCOUNT);
	put_json(embedder, PIECE_SECTION, SECTION_END, end);
}

void embed_close(struct embedder *embedder)
{
	free(embedder);
}
