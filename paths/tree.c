// SPDX-License-Identifier: GPL-2.0-or-later
#include "paths/tree.h"

#include <inttypes.h>
#include <libfdt.h>

#include "base/file.h"
#include "base/tree_file.h"
#include "paths/build.h"

#define PATH_LIMIT 1024

static int by_phandle(const void *left, const void *right)
{
	return COMPARE((*(struct node *const *)left)->phandle, (*(struct node *const *)right)->phandle);
}

static bool is_available(const struct node *node)
{
	const char *status = node_string(node, "status", 0);

	return !status || strcmp(status, "okay") == 0 || strcmp(status, "ok") == 0;
}

bool tree_load(struct tree *tree, const char *path, struct error *error)
{
	size_t count = 0;

	*tree = (struct tree){ .fdt = tree_file_read(path, error) };
	if (!tree->fdt)
		return false;
	for (int depth = -1, offset = -1;
	     (offset = fdt_next_node(tree->fdt, offset, &depth)) >= 0 && depth >= 0;)
		count++;
	if (!count)
		return error_set(error, "%s: the device tree is damaged (no root node)", path);
	tree->nodes.items = xcalloc(count, sizeof(struct node));

	/* The latest node at each depth. Every level adds at least a slash to the path. */
	struct node *latest[PATH_LIMIT + 2] = { 0 };

	for (int depth = -1, offset = -1; tree->nodes.count < count;) {
		struct node *node = &tree->nodes.items[tree->nodes.count++];

		offset = fdt_next_node(tree->fdt, offset, &depth);
		*node = (struct node){
			.fdt = tree->fdt,
			.offset = offset,
			.name = fdt_get_name(tree->fdt, offset, NULL) ?: "",
			.phandle = fdt_get_phandle(tree->fdt, offset),
			.parent = depth ? latest[depth - 1] : NULL,
		};
		node->enabled = is_available(node) && (!node->parent || node->parent->enabled);
		if (node->parent) {
			node->path_length = node->parent->path_length + 1 + strlen(node->name);
			if (latest[depth] && latest[depth]->parent == node->parent)
				latest[depth]->sibling = node;
			else
				node->parent->child = node;
		}
		if (node->path_length > PATH_LIMIT)
			return error_set(error, "%s: a node's path is past the limit of %d characters", path,
					 PATH_LIMIT);
		latest[depth] = node;
		if (node->phandle)
			vec_push(&tree->by_phandle, node);
	}
	if (tree->by_phandle.count)
		qsort(tree->by_phandle.items, tree->by_phandle.count, sizeof(struct node *), by_phandle);
	return true;
}

void tree_free(struct tree *tree)
{
	free(tree->fdt);
	vec_free(&tree->nodes);
	vec_free(&tree->by_phandle);
}

struct node *tree_find_phandle(const struct tree *tree, uint32_t phandle)
{
	const struct node *key = &(struct node){ .phandle = phandle };
	struct node **found = tree->by_phandle.count
				      ? bsearch(&key, tree->by_phandle.items, tree->by_phandle.count,
						sizeof(key), by_phandle)
				      : NULL;

	return found ? *found : NULL;
}

struct node *tree_find_path(const struct tree *tree, const char *path)
{
	int offset = fdt_path_offset(tree->fdt, path);

	vec_for(node, &tree->nodes)
		if (node->offset == offset)
			return node;
	return NULL;
}

struct node *tree_follow(const struct tree *tree, const struct node *node, const char *property)
{
	return tree_find_phandle(tree, node_number(node, property, 0));
}

bool node_is_named(const struct node *node, const char *name)
{
	return strcspn(node->name, "@") == strlen(name) && strncmp(node->name, name, strlen(name)) == 0;
}

struct node *node_child(const struct node *node, const char *name)
{
	struct node *child = node ? node->child : NULL;

	while (child && !node_is_named(child, name))
		child = child->sibling;
	return child;
}

bool node_has(const struct node *node, const char *property)
{
	return fdt_getprop(node->fdt, node->offset, property, NULL);
}

/* Sets `count` to the number of whole cells. */
static const fdt32_t *node_cells(const struct node *node, const char *property, size_t *count)
{
	int size;
	const fdt32_t *cells = fdt_getprop(node->fdt, node->offset, property, &size);

	*count = cells && size > 0 ? size / sizeof(*cells) : 0;
	return cells;
}

bool node_cell(const struct node *node, const char *property, size_t index, uint32_t *value)
{
	size_t count;
	const fdt32_t *cells = node_cells(node, property, &count);

	if (index < count)
		*value = fdt32_ld(cells + index);
	return index < count;
}

uint32_t node_number(const struct node *node, const char *property, uint32_t fallback)
{
	node_cell(node, property, 0, &fallback);
	return fallback;
}

int node_string_index(const struct node *node, const char *property, const char *string)
{
	int index = fdt_stringlist_search(node->fdt, node->offset, property, string);

	return index < 0 ? -1 : index;
}

bool node_is_compatible(const struct node *node, const char *compatible)
{
	return node_string_index(node, "compatible", compatible) >= 0;
}

const char *node_string(const struct node *node, const char *property, int index)
{
	return fdt_stringlist_get(node->fdt, node->offset, property, index, NULL);
}

char *node_path(const struct node *node)
{
	char *path = xcalloc(node->path_length + 2, 1);

	for (path[0] = '/'; node->parent; node = node->parent) {
		path[node->parent->path_length] = '/';
		memcpy(path + node->parent->path_length + 1, node->name, strlen(node->name));
	}
	return path;
}

static uint64_t join_cells(const fdt32_t *cells, size_t count)
{
	uint64_t number = 0;

	while (count--)
		number = number << 32 | fdt32_ld(cells++);
	return number;
}

/* Linux lets a bus inherit its cell counts. */
static size_t cell_count(const struct node *bus, const char *property)
{
	while (bus->parent && !node_has(bus, property))
		bus = bus->parent;
	return node_number(bus, property, 1);
}

/* Takes an address on `bus` to the bus above it. */
static bool cross_bus(const struct node *bus, uint64_t *address)
{
	size_t count, inner = cell_count(bus, "#address-cells"), sizes = cell_count(bus, "#size-cells");
	size_t outer = cell_count(bus->parent, "#address-cells"), stride = inner + outer + sizes;
	const fdt32_t *range = node_cells(bus, "ranges", &count);

	if (range && !count)
		return true;
	for (; sizes && count >= stride; count -= stride, range += stride) {
		uint64_t start = join_cells(range, inner);

		if (*address >= start && *address - start < join_cells(range + inner + outer, sizes)) {
			*address += join_cells(range + inner, outer) - start;
			return true;
		}
	}
	return false;
}

struct region node_region(const struct node *node)
{
	size_t count;
	const fdt32_t *reg = node_cells(node, "reg", &count);

	if (!reg || !node->parent)
		return (struct region){ .state = REGION_ABSENT };

	size_t cells = cell_count(node->parent, "#address-cells"),
	       sizes = cell_count(node->parent, "#size-cells");

	if (!cells || !sizes || count < cells + sizes)
		return (struct region){ .state = REGION_CUT_SHORT };

	struct region region = { .on_bus = join_cells(reg, cells), .size = join_cells(reg + cells, sizes) };

	region.address = region.on_bus;
	for (const struct node *bus = node->parent; bus->parent; bus = bus->parent)
		if (!cross_bus(bus, &region.address))
			region.state = REGION_OUTSIDE_RANGES;
	return region;
}

char *node_bus_name(const struct node *node)
{
	struct region region = node_region(node);

	if (region.state == REGION_SOUND)
		return xasprintf("%" PRIx64 ".%.*s", region.address, (int)strcspn(node->name, "@"),
				 node->name);
	if (!node->parent || !node->parent->parent)
		return xstrdup(node->name);

	autofree char *above = node_bus_name(node->parent);
	return xasprintf("%s:%s", above, node->name);
}
