// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/tree_file.h"

#include <errno.h>
#include <inttypes.h>
#include <libfdt.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "base/input_file.h"
#include "base/text.h"

#define TREE_LIMIT (16 << 20)
/* It holds a kernel too. */
#define FIT_LIMIT (256 << 20)
#define TREES_NAMED 8

static bool check_structure(const void *fdt, size_t size, const char *path, struct error *error)
{
	if (size < sizeof(fdt32_t) || fdt_magic(fdt) != FDT_MAGIC)
		return !input_is_other_kind(path, fdt, size, error) &&
		       error_set(error, "%s: %s", path,
				 size ? "not a flattened device tree (wrong magic number)"
				      : "empty, where a device tree was expected");
	if (size < sizeof(struct fdt_header))
		return error_set(error, "%s: the device tree is cut short within its header", path);
	if (size < fdt_totalsize(fdt))
		return error_set(error, "%s: the device tree is cut short: %zu of %" PRIu32 " bytes", path,
				 size, fdt_totalsize(fdt));
	/* Before version 16 nodes bore whole paths, and libfdt's check crashes on one that does not. */
	if (fdt_version(fdt) < 16)
		return error_set(error, "%s: device tree format %" PRIu32 " is too old; convert it with dtc",
				 path, fdt_version(fdt));

	int status = fdt_check_full(fdt, size);

	return status == 0 ||
	       error_set(error, "%s: the device tree is damaged (%s)", path, fdt_strerror(status));
}

static bool is_fit(const void *fdt)
{
	return fdt_subnode_offset(fdt, 0, "images") >= 0 && fdt_subnode_offset(fdt, 0, "cpus") < 0;
}

static bool is_overlay(const void *fdt)
{
	int node;

	fdt_for_each_subnode(node, fdt, 0)
		if (fdt_subnode_offset(fdt, node, "__overlay__") >= 0)
			return true;
	return false;
}

static const char *string_of(const void *fit, int image, const char *property)
{
	return fdt_stringlist_get(fit, image, property, 0, NULL) ?: "";
}

/* Negative if it is missing. */
static int64_t number_of(const void *fit, int image, const char *property)
{
	int length;
	const fdt32_t *cell = fdt_getprop(fit, image, property, &length);

	return cell && length == sizeof(*cell) ? (int64_t)fdt32_ld(cell) : -1;
}

/* Negative unless there is exactly one. */
static int only_tree_in(const void *fit, const char *path, struct error *error)
{
	char names[512] = "";
	int image, found = -1, position = 0, trees = 0;

	fdt_for_each_subnode(image, fit, fdt_subnode_offset(fit, 0, "images")) {
		if (strcmp(string_of(fit, image, "type"), "flat_dt") == 0) {
			found = image;
			if (trees++ < TREES_NAMED)
				snprintf(strchr(names, '\0'), sizeof(names) - strlen(names), "%s%d is %s",
					 *names ? ", " : "", position, fdt_get_name(fit, image, NULL));
		}
		position++;
	}
	if (!trees)
		error_set(error,
			  "%s: a FIT image with no device tree in it; give the board's .dtb, or its "
			  "/sys/firmware/fdt",
			  path);
	else if (trees > 1)
		error_set(error,
			  "%s: a FIT image with %d device trees; take one out with 'dumpimage -T flat_dt "
			  "-p N -o board.dtb', where N = %s%s",
			  path, trees, names, trees > TREES_NAMED ? ", and so on" : "");
	return trees == 1 ? found : -1;
}

/* `mkimage -E` puts the data after the FIT's own tree. */
static const char *data_of(const char *fit, size_t fit_size, int image, size_t *size)
{
	int length;
	const char *inside = fdt_getprop(fit, image, "data", &length);
	int64_t offset = number_of(fit, image, "data-offset"), stated = number_of(fit, image, "data-size");
	int64_t start = offset < 0 ? number_of(fit, image, "data-position")
				   : offset + (((int64_t)fdt_totalsize(fit) + 3) & ~3);

	*size = inside ? length : stated;
	return inside
		       ?: start >= 0 && stated >= 0 && (size_t)(start + stated) <= fit_size ? fit + start
											    : NULL;
}

static void *read_from_fit(const char *fit, size_t fit_size, const char *path, struct error *error)
{
	int image = only_tree_in(fit, path, error);
	size_t size = 0;
	const char *data = image < 0 ? NULL : data_of(fit, fit_size, image, &size);

	if (!data) {
		if (image >= 0)
			error_set(error, "%s: a FIT image whose device tree is missing or cut short", path);
		return NULL;
	}

	const char *compression = string_of(fit, image, "compression");

	if (*compression && strcmp(compression, "none") != 0 && strcmp(compression, "gzip") != 0) {
		error_set(error,
			  "%s: a FIT image whose device tree is compressed with %s; take it out with "
			  "dumpimage, and unpack it",
			  path, compression);
		return NULL;
	}

	/* Through a file, since that is what zlib unpacks in one call. */
	int fd = memfd_create("tree", MFD_CLOEXEC);
	autofree char *inner = xasprintf("/proc/self/fd/%d", fd), *name = xasprintf("the tree in %s", path);
	struct error why = { "" };
	void *tree = write_all(fd, data, size) ? input_read(inner, TREE_LIMIT, &size, &why) : NULL;

	if (!tree)
		error_set(error, "%s%s", name, strchr(why.text, ':') ?: ": cannot be kept in memory");
	close(fd);
	if (tree && check_structure(tree, size, name, error))
		return tree;
	free(tree);
	return NULL;
}

static void *read_tree_or_fit(const char *path, struct error *error)
{
	size_t size;
	char *bytes = input_read(path, TREE_LIMIT, &size, error);
	struct error ignored;
	bool is_large = !bytes && errno == EFBIG;

	if (is_large)
		bytes = input_read(path, FIT_LIMIT, &size, &ignored);

	bool sound = bytes && check_structure(bytes, size, path, is_large ? &ignored : error);

	if (sound && !is_large && !is_fit(bytes))
		return bytes;

	void *tree = sound && is_fit(bytes) ? read_from_fit(bytes, size, path, error) : NULL;

	free(bytes);
	return tree;
}

void *tree_file_read(const char *path, struct error *error)
{
	if (*path && path_exists("%s/.", path)) {
		error_set(error,
			  "%s: is a folder; in place of /proc/device-tree give /sys/firmware/fdt, or "
			  "convert the folder with 'dtc -I fs -O dtb'",
			  path);
		return NULL;
	}

	void *tree = read_tree_or_fit(path, error);

	if (!tree || !is_overlay(tree))
		return tree;
	error_set(error, "%s: a device tree overlay; apply it to the board's tree first with fdtoverlay",
		  path);
	free(tree);
	return NULL;
}
