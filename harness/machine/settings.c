// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/machine/settings.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "harness/machine/kernel_version.h"
#include "harness/machine/tpdm_settings.h"

#define MOST_CTI_TRIGGERS 32

/* A write to `mode` changes the two files of exception levels, so it comes before them. */
static const char *const tracer_files[] = { "mode",
					    "syncfreq",
					    "pe",
					    "event",
					    "event_instren",
					    "event_ts",
					    "event_vinst",
					    "s_exlevel_vinst",
					    "ns_exlevel_vinst",
					    "bb_ctrl",
					    "seq_state",
					    "seq_reset_event",
					    "vinst_pe_cmp_start_stop",
					    "ctxid_masks",
					    "vmid_masks" };

/* Those of the TMC, the ETB10, the funnel, the STM, the TPDA and the CTI. Each device has some. */
static const char *const other_files[] = { "trigger_cntr",
					   "buffer_size",
					   "buf_mode_preferred",
					   "stop_on_flush",
					   "priority",
					   "hwevent_enable",
					   "hwevent_select",
					   "port_enable",
					   "port_select",
					   "freq_ts_enable",
					   "trig_freq_enable",
					   "trig_flag_ts_enable",
					   "trig_async_enable",
					   "cmbchan_mode",
					   "syncr_mode",
					   "syncr_count",
					   "regs/gate",
					   "regs/asicctl",
					   "regs/appset",
					   "channels/trig_filter_enable",
					   "channels/chan_xtrigs_sel" };

const struct tracer_bank tracer_banks[] = {
	{ "addr_idx", "nr_addr_cmp", 0, 2, 0, { "addr_exlevel_s_ns", "addr_ctxtype", "addr_context" } },
	{ "cntr_idx", "nr_cntr", 0, 1, 0, { "cntrldvr", "cntr_val", "cntr_ctrl" } },
	{ "res_idx", "nr_resource", 2, 2, 0, { "res_ctrl" } },
	{ "seq_idx", "nrseqstate", 0, 1, 1, { "seq_event" } },
	{ "sshot_idx", "nr_ss_cmp", 0, 1, 0, { "sshot_ctrl", "sshot_pe_ctrl" } },
	{ "ctxid_idx", "numcidc", 0, 1, 0, { "ctxid_pid" } },
	{ "vmid_idx", "numvmidc", 0, 1, 0, { "vmid_val" } },
	{ 0 },
};

static const struct tracer_bank cti_bank = { .index = "regs/inout_sel",
					     .files = { "regs/inen", "regs/outen" } };

bool tracer_reset_is_safe(void)
{
	return !kernel_is_before(6, 3);
}

/* Every default run reads every tracer twice, so a file that is read for each unit is opened once. */
struct open_file {
	int fd;
	char text[128];
};

static struct open_file open_file(int folder, const char *name)
{
	return (struct open_file){ .fd = name ? openat(folder, name, O_RDONLY | O_CLOEXEC) : -1 };
}

/* Empty if the device lacks the file, or refuses to show it. */
static char *read_again(struct open_file *file)
{
	ssize_t size = file->fd < 0 ? -1 : pread(file->fd, file->text, sizeof(file->text) - 1, 0);

	file->text[size < 0 ? 0 : size] = '\0';
	return text_trim(file->text);
}

static void close_file(const struct open_file *file)
{
	if (file->fd >= 0)
		close(file->fd);
}

static bool is_clear(const char *value)
{
	return !*value || strcmp(value, "0x0") == 0 || strcmp(value, "none") == 0;
}

static void put_files(FILE *out, int folder, const char *const *names, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		struct open_file file = open_file(folder, names[i]);
		const char *value = read_again(&file);

		if (*value)
			fprintf(out, "%s=%s;", names[i], value);
		close_file(&file);
	}
}

/* `view` reads "addr_cmp[0] unused", "addr_cmp[2] stop 0x2000 ..." or "addr_cmp[0] range 0x10 0x20 exclude
 * ...". */
static void put_comparator(FILE *out, int unit, const char *view)
{
	char use[8], start[20], end[20], sense[8];
	int found = sscanf(view, "%*s %7s %19s %19s %7s", use, start, end, sense);

	if (found == 4 && unit % 2 == 0)
		fprintf(out, "addr_idx=%#x;addr_range=%s %s %d;", unit, start, end,
			strcmp(sense, "exclude") == 0);
	else if (found == 3)
		fprintf(out, "addr_idx=%#x;addr_%s=%s;", unit, use, start);
}

/* What is clear is left out, since a reset or a new probe has cleared it already. */
static void put_bank(FILE *out, int folder, const struct tracer_bank *bank, int end)
{
	struct open_file index = { .fd = openat(folder, bank->index, O_RDWR | O_CLOEXEC) },
			 view = open_file(folder, bank == tracer_banks ? "addr_cmp_view" : NULL),
			 files[ARRAY_SIZE(bank->files)];
	const char *chosen = read_again(&index);
	/* An index below the first unit cannot be written back. It also shows that nobody has set a unit. */
	bool can_choose = *chosen && strtol(chosen, NULL, 0) >= bank->first && bank->first < end;

	for (size_t i = 0; i < ARRAY_SIZE(files); i++)
		files[i] = open_file(folder, can_choose ? bank->files[i] : NULL);
	for (int unit = bank->first; can_choose && unit < end; unit++) {
		char number[16];

		if (pwrite(index.fd, number, snprintf(number, sizeof(number), "%#x", unit), 0) < 0)
			break;
		put_comparator(out, unit, read_again(&view));
		for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
			const char *value = read_again(&files[i]);

			if (!is_clear(value))
				fprintf(out, "%s=%s;%s=%s;", bank->index, number, bank->files[i], value);
		}
	}
	if (can_choose && pwrite(index.fd, chosen, strlen(chosen), 0) > 0)
		fprintf(out, "%s=%s;", bank->index, chosen);
	for (size_t i = 0; i < ARRAY_SIZE(files); i++)
		close_file(&files[i]);
	close_file(&index);
	close_file(&view);
}

static void put_tracer(FILE *out, int folder)
{
	uint64_t number = 0;

	if (tracer_reset_is_safe())
		fputs("reset=1;", out);
	put_files(out, folder, tracer_files, ARRAY_SIZE(tracer_files));
	/* It reads zero until it is set, and refuses that value. */
	if (attribute_number_at(&number, folder, "cyc_threshold") && number)
		put_files(out, folder, (const char *const[]){ "cyc_threshold" }, 1);
	for (const struct tracer_bank *bank = tracer_banks; bank->index; bank++)
		if (attribute_number_at(&number, folder, bank->count))
			put_bank(out, folder, bank, (int)number * bank->per_count - bank->spare);
}

char *settings_read(const char *folder)
{
	int fd = folder_open("%s", folder);
	char *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	if (faccessat(fd, "addr_cmp_view", F_OK, 0) == 0) {
		put_tracer(out, fd);
	} else if (faccessat(fd, "reset_dataset", F_OK, 0) == 0) {
		tpdm_put_settings(out, folder);
	} else {
		put_files(out, fd, other_files, ARRAY_SIZE(other_files));
		put_bank(out, fd, &cti_bank, MOST_CTI_TRIGGERS);
	}
	fclose(out);
	close(fd);
	return text;
}

/* A file refuses every write if the hardware lacks the feature, but then it cannot have changed either. */
static bool write_setting(int folder, const char *file, const char *value)
{
	int fd = openat(folder, file, O_WRONLY | O_CLOEXEC);
	bool written = fd >= 0 && write(fd, value, strlen(value)) >= 0;
	int errnum = errno;
	autofree char *present = written ? NULL : attribute_text_at(folder, file);

	if (fd >= 0)
		close(fd);
	errno = errnum;
	return written || (present && strcmp(present, value) == 0);
}

/* A perf session that clobbers a tracer changes `mode`, which mostly spares us from reading the rest. */
static bool have_changed(int fd, const char *folder, const char *settings)
{
	autofree char *mode = attribute_text_at(fd, "mode"), *setting = xasprintf("mode=%s;", mode ?: "");

	if (mode && !strstr(settings, setting))
		return true;

	autofree char *present = settings_read(folder);

	return strcmp(present, settings) != 0;
}

bool settings_restore(const char *folder, const char *settings, struct error *error)
{
	int fd = folder_open("%s", folder);
	autofree char *list = xstrdup(have_changed(fd, folder, settings) ? settings : "");
	bool restored = true;

	for (char *rest = list, *value; (value = strsep(&rest, ";"));) {
		const char *file = strsep(&value, "=");

		if (value && !write_setting(fd, file, value) && restored)
			restored = error_set(error, "cannot restore %s/%s to %s: %m", folder, file, value);
	}
	close(fd);
	return restored;
}
