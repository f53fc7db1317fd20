// SPDX-License-Identifier: GPL-2.0-or-later
#include <sched.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/cpus.h"
#include "base/file.h"
#include "base/text.h"
#include "harness/capture/dump.h"
#include "harness/cli/command.h"
#include "harness/decode/decoding.h"
#include "harness/decode/etm/buffers.h"
#include "harness/decode/etm/crash.h"
#include "harness/decode/spe/spe.h"

/* Past this, the one thread that puts samples in order cannot keep up. */
#define USEFUL_THREADS 16
#define THREAD_LIMIT 256

static const struct {
	const char *name; /* in JSON */
	capture_decoder *decoder;
} kinds[] = {
	[CAPTURE_ETM] = { "etm", etm_report },
	[CAPTURE_SPE] = { "spe", spe_report },
	[CAPTURE_PTT] = { "ptt", ptt_report },
};

static unsigned default_threads(void)
{
	struct cpus allowed = { 0 };

	sched_getaffinity(0, sizeof(allowed), (cpu_set_t *)&allowed);
	return MAX(MIN(cpus_count(&allowed), USEFUL_THREADS), 1);
}

/* Returns an enum status. */
static int read_options(int argc, char **argv, struct decoding *decoding, struct dump_request *dump,
			bool *raw)
{
	static const char *const formats[] = { [DECODE_SUMMARY] = "summary",
					       [DECODE_JSON] = "json",
					       [DECODE_SAMPLES] = "samples",
					       [DECODE_PACKETS] = "packets",
					       NULL };
	static const struct option options[] = {
		{ "symfs", required_argument, NULL, 's' },     { "vmlinux", required_argument, NULL, 'k' },
		{ "itrace", required_argument, NULL, 'i' },    { "format", required_argument, NULL, 'f' },
		{ "fields", required_argument, NULL, 'F' },    { "jobs", required_argument, NULL, 'j' },
		{ "midr", required_argument, NULL, 'm' },      { "raw", no_argument, NULL, 'r' },
		{ "registers", required_argument, NULL, 'R' }, { "sysfs", required_argument, NULL, 'S' },
		{ "image", required_argument, NULL, 'I' },     { 0 },
	};
	uint64_t threads = default_threads();

	for (int option; (option = command_next_option(argc, argv, "F:j:", options)) != -1;) {
		if (option == 's')
			decoding->sources.symfs = optarg;
		else if (option == 'k')
			decoding->sources.vmlinux = optarg;
		else if (option == 'i')
			decoding->itrace = optarg;
		else if (option == 'f')
			decoding->format = command_choice("--format", optarg, formats);
		else if (option == 'F')
			decoding->fields = optarg;
		else if (option == 'r')
			*raw = true;
		else if (option == 'R')
			dump->registers = optarg;
		else if (option == 'S')
			dump->sysfs = optarg;
		else if (option == 'I')
			vec_push(&dump->images, optarg);
		else if (option == 'm' && !text_to_number(optarg, &decoding->midr))
			return complain("--midr '%s' is not a number such as 0x410fd0c0", optarg);
		else if (option == 'j' &&
			 (!text_to_number(optarg, &threads) || threads < 1 || threads > THREAD_LIMIT))
			return complain("--jobs '%s' is not a number from 1 to %d", optarg, THREAD_LIMIT);
	}
	decoding->threads = threads;
	if (argc - optind != 1)
		return complain("decode needs one capture; see 'csroute decode --help'");
	if (!*raw && (dump->registers || dump->sysfs || dump->images.count))
		return complain("--registers, --sysfs and --image describe a bare dump; give --raw too");
	if (dump->registers && dump->sysfs)
		return complain("give only one of --registers and --sysfs");
	if (*raw && (decoding->sources.symfs || decoding->sources.vmlinux))
		return complain("a bare dump names no files; give each with --image, in place of --symfs and "
				"--vmlinux");
	if (decoding->sources.symfs && !path_exists("%s/.", decoding->sources.symfs))
		return complain("--symfs %s: %m", decoding->sources.symfs);
	if (decoding->sources.vmlinux && !path_exists("%s", decoding->sources.vmlinux))
		return complain("--vmlinux %s: %m", decoding->sources.vmlinux);
	return STATUS_OK;
}

static bool decode_nothing(struct decoding *decoding, struct error *error)
{
	return true;
}

/* WindowsPerf, for one, saves an SPE buffer as it is. */
static struct capture *open_dump(const char *path, const struct dump_request *dump, struct error *error)
{
	struct capture *capture = dump_open(path, dump, error);
	struct fragment *whole = capture ? capture->fragments.items : NULL;

	if (!whole || !spe_is_buffer(whole->bytes, whole->size))
		return capture;
	capture->kind = CAPTURE_SPE;
	whole->formatted = false;
	if (!dump->registers && !dump->sysfs)
		return capture;
	error_set(error, "%s: an SPE buffer, which no trace unit wrote; leave out --%s", path,
		  dump->sysfs ? "sysfs" : "registers");
	capture_close(capture);
	return NULL;
}

static int decode_main(int argc, char **argv)
{
	struct decoding decoding = { .out = stdout };
	struct dump_request dump = { 0 };
	bool raw = false;
	int status = read_options(argc, argv, &decoding, &dump, &raw);
	struct error error;
	struct capture *capture = status != STATUS_OK ? NULL
				  : raw               ? open_dump(argv[optind], &dump, &error)
						      : capture_open(argv[optind], &error);

	vec_free(&dump.images);
	if (status != STATUS_OK)
		return status;
	if (!capture)
		return complain("%s", error.text);

	bool prints_as_it_goes = decoding.format == DECODE_SAMPLES || decoding.format == DECODE_PACKETS;

	decoding.capture = capture;
	decoding.shows_progress = isatty(STDERR_FILENO) && !(prints_as_it_goes && isatty(STDOUT_FILENO));

	int child_status;
	enum watch watch =
		capture->kind == CAPTURE_ETM ? watch_for_crash(&decoding, &child_status) : WATCH_DECODE;

	if (watch == WATCH_ENDED) {
		capture_close(capture);
		return child_status;
	}
	if (watch == WATCH_DECODE && capture->kind == CAPTURE_ETM && capture->container != CONTAINER_PERF &&
	    !buffers_prepare(capture, &decoding, &error))
		status = STATUS_USAGE;
	else
		status = decoding_run(&decoding, kinds[capture->kind].name,
				      watch == WATCH_DECODE ? kinds[capture->kind].decoder : decode_nothing,
				      &error);
	fflush(stdout);
	if (status == STATUS_USAGE)
		complain("%s", error.text);
	else
		decoding_print_problems(&decoding);
	decoding_free(&decoding);
	capture_close(capture);
	return status;
}

static const struct command command = {
	.name = "decode",
	.position = 7,
	.purpose = "Decode a perf.data file, an Arm snapshot folder or a bare dump of a sink",
	.usage = "CAPTURE [OPTION]...",
	.options = "  --format FORMAT    summary (the default), json, samples or packets\n"
		   "  --itrace SAMPLES   b for branches, iN for every Nth instruction, or both;\n"
		   "                     for SPE, M for memory operations, b for branches, i for all\n"
		   "  -F, --fields LIST  of samples: comm,pid,tid,cpu,flags,ip,addr,sym,symoff,dso\n"
		   "                     SPE also has timestamp,op,phys_addr,data_src,source,weight\n"
		   "  --midr NUMBER      the core that made an SPE capture, for its data sources\n"
		   "  --symfs DIR        stands for the root of the traced system\n"
		   "  --vmlinux FILE     the traced kernel\n"
		   "  --raw              CAPTURE is a sink's bytes, as from dd if=/dev/tmc_etr0, or SPE's\n"
		   "  --registers FILE   for --raw: the trace unit's, on lines like trcidr0:0x28000ea1\n"
		   "  --sysfs DIR        for --raw: take the registers from this copy of /sys\n"
		   "  --image FILE[@ADDRESS]\n"
		   "                     for --raw: code that ran, as an ELF file or plain bytes; may be "
		   "repeated\n"
		   "  -j, --jobs N       threads that decode (default: one for each CPU, up to 16)\n",
	.main = decode_main,
};
REGISTER_COMMAND(command);
