// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/machine/modules.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/text.h"
#include "harness/machine/devices.h"
#include "harness/machine/limits.h"
#include "harness/machine/tool.h"
#include "harness/machine/undo.h"

#define MODULE_FOLDER "/sys/module/%s"
#define MODULE_LIMIT (256 << 20)
#define LOAD_COMMAND "insmod "

const char *module_of(const struct device *device)
{
	static const char *const modules[KIND_DUMMY + 1] = {
		[KIND_ETM] = "coresight_etm4x",
		[KIND_ETE] = "coresight_etm4x",
		[KIND_FUNNEL] = "coresight_funnel",
		[KIND_REPLICATOR] = "coresight_replicator",
		[KIND_ETF] = "coresight_tmc",
		[KIND_ETB] = "coresight_tmc",
		[KIND_ETR] = "coresight_tmc",
		[KIND_TRBE] = "coresight_trbe",
		[KIND_TPIU] = "coresight_tpiu",
		[KIND_CATU] = "coresight_catu",
		[KIND_SMB] = "ultrasoc_smb",
		[KIND_STM] = "coresight_stm",
		[KIND_CTI] = CTI_MODULE,
		[KIND_TPDM] = "coresight_tpdm",
		[KIND_STATIC_TPDM] = "coresight_tpdm",
		[KIND_TPDA] = "coresight_tpda",
		[KIND_TNOC] = "coresight_tnoc",
		[KIND_ITNOC] = "coresight_tnoc",
		[KIND_CTCU] = "coresight_ctcu",
		[KIND_DUMMY] = "coresight_dummy",
	};

	return text_starts_with(device->name, "etb") ? "coresight_etb10" : modules[device->kind];
}

bool module_drives(const char *module, const struct device *device)
{
	return strcmp(module, CORE_MODULE) == 0 || strcmp(module_of(device) ?: "", module) == 0;
}

uint64_t module_references(const char *module)
{
	uint64_t count = 0;

	attribute_number(&count, MODULE_FOLDER "/refcnt", module);
	return count;
}

/* As modprobe takes them, for the caller to free. NULL if one cannot be read, or would need quotes. */
static char *read_parameters(const char *module)
{
	name_list names = folder_list(MODULE_FOLDER "/parameters", module);
	char *all = xstrdup("");

	for (size_t i = 0; all && i < names.count; i++) {
		autofree char *value = attribute_text(MODULE_FOLDER "/parameters/%s", module, names.items[i]),
			      *earlier = all;

		if (!value || strpbrk(value, " \t\n\""))
			all = NULL;
		else if (!*value || strcmp(value, "(null)") == 0)
			all = xstrdup(earlier);
		else
			all = xasprintf("%s%s%s=%s", earlier, *earlier ? " " : "", names.items[i], value);
	}
	name_list_free(&names);
	return all;
}

/* modprobe lists the module last, after those that it needs. For the caller to free; NULL if it knows none.
 */
static char *find_installed_file(const char *module)
{
	autofree char *commands =
		tool_output((const char *const[]){ "modprobe", "--show-depends", module, NULL }, NULL);

	if (!commands)
		return NULL;

	const char *newline = strrchr(text_trim(commands), '\n'), *last = newline ? newline + 1 : commands;

	if (!text_starts_with(last, LOAD_COMMAND))
		return NULL;
	last += strlen(LOAD_COMMAND);
	return xasprintf("%.*s", (int)strcspn(last, " "), last);
}

static char *read_module_file(const char *path, size_t *size)
{
	static const char *const unpackers[][2] = { { ".xz", "xzcat" },
						    { ".gz", "zcat" },
						    { ".zst", "zstdcat" } };
	struct error ignored;

	for (size_t i = 0; i < ARRAY_SIZE(unpackers); i++)
		if (strcmp(strrchr(path, '.') ?: "", unpackers[i][0]) == 0)
			return tool_output((const char *const[]){ unpackers[i][1], path, NULL }, size);
	return file_read(path, MODULE_LIMIT, size, &ignored);
}

/* sysfs shows a loaded module's build ID as the very note that its file holds. */
static bool installed_build_is_loaded(const char *module, struct evidence *evidence)
{
	autofree char *note_path = xasprintf(MODULE_FOLDER "/notes/.note.gnu.build-id", module);
	autofree char *path = find_installed_file(module);
	size_t note_size = 0, size = 0;
	struct error ignored;
	autofree char *note = file_read(note_path, getpagesize(), &note_size, &ignored);
	autofree char *bytes = path ? read_module_file(path, &size) : NULL;

	if (!path)
		return evidence_needs(evidence, "modprobe could not load the module again");
	if (!bytes)
		return evidence_needs(evidence,
				      "the installed module cannot be read without xzcat, zcat or zstdcat");
	if (!note || !note_size)
		return evidence_needs(evidence,
				      "the kernel does not show which build of the module is loaded");
	return memmem(bytes, size, note, note_size) ||
	       evidence_needs(evidence, "modprobe would load another build than the one that is loaded");
}

static bool builds_can_come_back(const char *module, struct evidence *evidence)
{
	autofree char *parameters = read_parameters(module);
	name_list holders = folder_list(MODULE_FOLDER "/holders", module);
	bool can = limits_require(DISTURBS_MODULES, module, evidence) &&
		   (parameters ||
		    evidence_needs(evidence, "the module has a parameter that cannot be given again"));

	vec_for(holder, &holders)
		can = can && builds_can_come_back(*holder, evidence);
	name_list_free(&holders);
	return can && installed_build_is_loaded(module, evidence);
}

/* The kernel takes an STM's policy and the links of its sources away with it. */
static bool stm_is_set_up(const struct device *stm)
{
	autofree char *policy = stm_policy_folder(stm);
	name_list sources = folder_list("/sys/class/stm_source");
	bool linked = false;

	vec_for(source, &sources) {
		autofree char *link = attribute_text("/sys/class/stm_source/%s/stm_source_link", *source);

		linked |= link && strcmp(link, stm->name) == 0;
	}
	name_list_free(&sources);
	return policy || linked;
}

/* Removing a device touches it, and so does the next probe. */
static bool device_can_come_back(const struct topology *topology, const struct device *device,
				 struct evidence *evidence)
{
	if (device->excluded)
		return evidence_leave_out(evidence, LEFT_OUT_BY_EXCLUDE);
	if (device->cpu >= 0 && !cpus_has(&topology->online, device->cpu))
		return evidence_needs(evidence,
				      "the device of a CPU that is offline would not be probed again");
	if (device->kind == KIND_STM && stm_is_set_up(device))
		return evidence_needs(evidence, "an STM would lose its policy or its sources");
	return true;
}

bool module_can_come_back(const struct topology *topology, const char *module, struct evidence *evidence)
{
	uint64_t disabled;

	if (!path_exists(MODULE_FOLDER "/refcnt", module))
		return evidence_needs(evidence, "the driver is not a module that can be unloaded");
	if (attribute_number(&disabled, "/proc/sys/kernel/modules_disabled") && disabled)
		return evidence_needs(evidence, "kernel.modules_disabled forbids unloading a module");
	vec_for(device, &topology->devices)
		if (module_drives(module, *device) && !device_can_come_back(topology, *device, evidence))
			return false;
	return builds_can_come_back(module, evidence);
}

/* They are put back in reverse, since a parameter is fixed while its configuration is enabled. */
static bool note_configurations(struct error *error)
{
	glob_t files;
	bool noted = true;

	glob(CONFIGURATIONS_FOLDER "/{configurations/*/{enable,preset},features/*/params/*/value}",
	     GLOB_BRACE, NULL, &files);
	for (size_t i = 0; i < files.gl_pathc; i++)
		noted = noted && undo_note(files.gl_pathv[i], error);
	globfree(&files);
	return noted;
}

bool module_note_settings(const struct topology *topology, const char *module, struct evidence *evidence)
{
	struct error error;
	bool noted = strcmp(module, CORE_MODULE) != 0 || note_configurations(&error);

	vec_for(device, &topology->devices)
		noted = noted && (!module_drives(module, *device) || undo_note_settings(*device, &error));
	return noted || evidence_error(evidence, "%s", error.text);
}

int module_unload(const char *module, struct evidence *evidence)
{
	autofree char *parameters = read_parameters(module);
	struct error error;

	if (!limits_require(DISTURBS_MODULES, module, evidence))
		return ECANCELED;
	if (!undo_note_module(module, parameters ?: "", &error)) {
		evidence_error(evidence, "%s", error.text);
		return ECANCELED;
	}
	return syscall(SYS_delete_module, module, O_NONBLOCK) == 0 ? 0 : errno;
}

bool module_load(const char *module, struct evidence *evidence)
{
	struct error error;

	if (!limits_require(DISTURBS_MODULES, module, evidence))
		return false;
	if (path_exists(MODULE_FOLDER, module))
		return evidence_error(evidence, "busy: the module %s is loaded already", module);
	if (!undo_note_new_module(module, &error))
		return evidence_error(evidence, "%s", error.text);
	free(tool_output((const char *const[]){ "modprobe", module, NULL }, NULL));
	return path_exists(MODULE_FOLDER, module);
}

int module_unload_again(const char *module)
{
	return syscall(SYS_delete_module, module, O_NONBLOCK) == 0 ? 0 : errno;
}

bool module_is_installed(const char *module)
{
	autofree char *path = find_installed_file(module);

	return path;
}
