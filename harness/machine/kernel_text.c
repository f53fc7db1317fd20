// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/machine/kernel_text.h"

#include <fcntl.h>
#include <gelf.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define PAGES_FILE "kernel-pages"
#define PAGE_BYTES 4096

/* Also the saved file's records. */
struct page {
	uint64_t address;
	uint8_t bytes[PAGE_BYTES];
};

struct kernel_text {
	int kcore;
	VEC(GElf_Phdr) segments;
	VEC(struct page) pages;
};

struct kernel_text *kernel_text_live(void)
{
	struct kernel_text *text = xcalloc(1, sizeof(*text));
	GElf_Phdr segment;

	elf_version(EV_CURRENT);
	text->kcore = open("/proc/kcore", O_RDONLY | O_CLOEXEC);

	Elf *elf = text->kcore < 0 ? NULL : elf_begin(text->kcore, ELF_C_READ, NULL);

	for (int i = 0; elf && gelf_getphdr(elf, i, &segment); i++)
		if (segment.p_type == PT_LOAD)
			vec_push(&text->segments, segment);
	elf_end(elf);
	if (text->segments.count)
		return text;
	kernel_text_free(text);
	return NULL;
}

struct kernel_text *kernel_text_saved(const struct evidence *evidence)
{
	struct kernel_text *text = xcalloc(1, sizeof(*text));
	size_t size = 0;

	text->kcore = -1;
	text->pages.items = (struct page *)evidence_read(evidence, PAGES_FILE, &size);
	text->pages.count = text->pages.capacity = text->pages.items ? size / sizeof(struct page) : 0;
	return text;
}

void kernel_text_save(const struct kernel_text *text, struct evidence *evidence)
{
	evidence_add_bytes(evidence, PAGES_FILE, text->pages.items, text->pages.count * sizeof(struct page));
}

void kernel_text_free(struct kernel_text *text)
{
	if (text->kcore >= 0)
		close(text->kcore);
	vec_free(&text->segments);
	vec_free(&text->pages);
	free(text);
}

static const struct page *find_page(struct kernel_text *text, uint64_t address)
{
	struct page fetched;

	vec_for(page, &text->pages)
		if (page->address == address)
			return page;
	fetched.address = address;
	vec_for(segment, &text->segments) {
		uint64_t offset = address - segment->p_vaddr;

		if (offset < segment->p_filesz &&
		    pread(text->kcore, fetched.bytes, PAGE_BYTES, segment->p_offset + offset) == PAGE_BYTES) {
			vec_push(&text->pages, fetched);
			return &text->pages.items[text->pages.count - 1];
		}
	}
	return NULL;
}

uint32_t kernel_text_read(void *text, uint64_t address, uint8_t *bytes, uint32_t size)
{
	uint32_t offset = address % PAGE_BYTES;
	const struct page *page = find_page(text, address - offset);

	if (!page)
		return 0;
	if (size > PAGE_BYTES - offset)
		size = PAGE_BYTES - offset;
	memcpy(bytes, page->bytes + offset, size);
	return size;
}

uint64_t kernel_symbol(const char *name)
{
	autofree char *ending = xasprintf(" %s\n", name), *line = NULL;
	FILE *symbols = fopen("/proc/kallsyms", "re");
	uint64_t address = 0;
	size_t size;

	if (!symbols)
		return 0;
	while (getline(&line, &size, symbols) > 0) {
		if (strstr(line, ending)) {
			address = strtoull(line, NULL, 16);
			break;
		}
	}
	fclose(symbols);
	return address;
}
