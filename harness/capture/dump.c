// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/capture/dump.h"

#include <ctype.h>

#include "base/input_file.h"
#include "base/text.h"
#include "harness/capture/image.h"
#include "harness/capture/perf_format.h"
#include "harness/capture/reader.h"
#include "harness/capture/spool.h"

#define REGISTERS_LIMIT (16 << 20)
#define MIN_PAGE_SIZE 4096
#define TEXT_SAMPLE 4096

static void add_mapping(struct capture *capture, const char *path, uint64_t start, uint64_t size,
			uint64_t file_offset)
{
	vec_push(&capture->mappings, (struct mapping){ .pid = EVERY_PROCESS,
						       .start = start,
						       .size = size,
						       .file_offset = file_offset,
						       .path = xstrdup(path) });
}

/* `address` is where the first segment begins, as the first line for the file in /proc/PID/maps has it. */
static bool map_segments(struct capture *capture, const struct image *image, const uint64_t *address,
			 struct error *error)
{
	const struct segment *first = image->segments.items;
	size_t before = capture->mappings.count;

	vec_for(segment, &image->segments) {
		uint64_t bias =
			address ? *address - (first->address - first->file_offset % MIN_PAGE_SIZE) : 0;

		if (segment->executable)
			add_mapping(capture, image->name, segment->address + bias, segment->size,
				    segment->file_offset);
	}
	return capture->mappings.count > before ||
	       error_set(error, "--image %s: has no code that is loaded; give a linked program", image->name);
}

static bool add_image(struct capture *capture, const char *request, struct error *error)
{
	autofree char *path = xstrdup(request);
	char *at = path_exists("%s", path) ? NULL : strrchr(path, '@');
	struct image image = { .name = path, .build_id = "" };
	uint64_t address = 0;
	bool added = true;

	if (at && !text_to_hex(at + 1, &address))
		return error_set(error, "--image %s: '%s' is not an address in hex", request, at + 1);
	if (at)
		*at = '\0';
	if (!image_try(&image, path, true))
		added = error_set(error, "--image %s", image.complaint);
	else if (image.segments.count)
		added = map_segments(capture, &image, at ? &address : NULL, error);
	else if (image.file.size >= SELFMAG && memcmp(image.file.bytes, ELFMAG, SELFMAG) == 0)
		added = error_set(error, "--image %s: not a linked Arm program", path);
	else if (!at)
		added = error_set(error,
				  "--image %s: not an ELF file, so give its address, as in %s@0x80000000",
				  path, path);
	else
		add_mapping(capture, path, address, image.file.size, 0);
	image_free(&image);
	return added;
}

static bool read_registers(struct capture *capture, const struct dump_request *request, struct error *error)
{
	size_t size;

	if (request->sysfs)
		return registers_from_sysfs(capture, request->sysfs, error);
	if (!request->registers)
		return true;

	autofree char *text = input_read(request->registers, REGISTERS_LIMIT, &size, error);

	if (text && strlen(text) != size)
		return !input_is_other_kind(request->registers, text, size, error) &&
		       error_set(error, "%s: holds a NUL byte; save it as UTF-8 text", request->registers);
	return text && registers_from_text(capture, request->registers, text, error);
}

/* A TRBE's padding reads as letters, but makes no lines. */
static bool is_text(struct mapped_file file)
{
	size_t size = MIN(file.size, TEXT_SAMPLE);

	for (size_t i = 0; i < size; i++)
		if (!isprint(file.bytes[i]) && !isspace(file.bytes[i]))
			return false;
	return size && memchr(file.bytes, '\n', size);
}

static bool read_dump(struct capture *capture, const struct dump_request *request, struct error *error)
{
	struct mapped_file file;

	if (!read_registers(capture, request, error))
		return false;
	vec_for(image, &request->images)
		if (!add_image(capture, *image, error))
			return false;
	if (!input_map(capture->path, NULL, &file, error))
		return false;
	vec_push(&capture->files, file);
	if (file.size >= strlen(PERF_MAGIC) && memcmp(file.bytes, PERF_MAGIC, strlen(PERF_MAGIC)) == 0)
		return error_set(error, "%s: a perf.data file; leave out --raw", capture->path);
	if (input_is_other_kind(capture->path, file.bytes, file.size, error))
		return false;
	if (is_text(file))
		return error_set(error,
				 "%s: is text, and no sink's bytes; 'xxd -r' turns a hex dump into them",
				 capture->path);
	vec_push(&capture->fragments,
		 (struct fragment){
			 .bytes = file.bytes, .size = file.size, .formatted = true, .cpu = -1, .tid = -1 });
	return true;
}

struct capture *dump_open(const char *path, const struct dump_request *request, struct error *error)
{
	struct capture *capture = capture_create(path);

	capture->container = CONTAINER_DUMP;
	if (read_dump(capture, request, error))
		return capture;
	capture_close(capture);
	return NULL;
}
