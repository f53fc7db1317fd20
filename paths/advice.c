// SPDX-License-Identifier: GPL-2.0-or-later
/* No module can supply a device that firmware does not describe, so the advice has to follow firmware. */
#include <inttypes.h>
#include <string.h>

#include "base/cores.h"
#include "base/file.h"
#include "paths/compare.h"
#include "paths/findings.h"

void topology_note_described(struct topology *topology, enum device_class class, enum device_kind kind)
{
	bool is_tracer = kind == KIND_ETM || kind == KIND_ETE;

	topology->described.coresight = true;
	topology->described.tracer |= is_tracer;
	topology->described.cpuless_source |= class == CLASS_SOURCE && !is_tracer && kind != KIND_REMOTE;
}

static void replace(char **text, char *better)
{
	free(*text);
	*text = better;
}

static void accept_lack_of_tracers(struct topology *topology)
{
	vec_for(finding, &topology->findings) {
		if (!finding_is(finding, FINDING_NO_SOURCES))
			continue;
		finding_recode(finding, FINDING_NO_CPU_TRACER,
			       "firmware describes other sources, and no tracer of a CPU");
		finding->severity = SEVERITY_NOTE;
	}
}

static void blame_firmware(struct finding *finding)
{
	replace(&finding->cause,
		xstrdup("Firmware describes no CoreSight device, so no driver can provide one."));
	replace(&finding->advice,
		xstrdup("With ACPI, look for a CoreSight switch in the firmware's setup. With a "
			"device tree, see whether its trace nodes are disabled."));
}

/* SPE is all that such a server has, so its loss is the error, and the lack of CoreSight is no news. */
static void put_spe_first(struct topology *topology)
{
	struct finding *first = topology->findings.items;

	vec_for(finding, &topology->findings) {
		if (!finding_is(finding, FINDING_NO_SPE))
			continue;

		struct finding cause = *finding;

		if (!topology->ptt.count)
			cause.severity = SEVERITY_ERROR;
		memmove(first + 1, first, (finding - first) * sizeof(*first));
		*first = cause;
	}
}

static void explain_lack_of_coresight(struct topology *topology)
{
	bool lost_spe = topology_has_finding(topology, FINDING_NO_SPE);
	bool is_server = topology_needs_no_coresight(topology);

	vec_for(finding, &topology->findings) {
		bool lacks_devices =
			finding_is(finding, FINDING_NO_SOURCES) || finding_is(finding, FINDING_NO_SINKS);

		/* Without SPE or a PTT, a machine that has no cs_etm PMU may not be an Arm one at all. */
		if (is_server ? !lacks_devices && !finding_is(finding, FINDING_NO_PMU)
			      : !lacks_devices || !topology->described.is_known)
			continue;
		blame_firmware(finding);
		if (lost_spe)
			finding->severity = SEVERITY_NOTE;
	}
	put_spe_first(topology);
}

void topology_fit_advice(struct topology *topology)
{
	topology->described.is_known |= topology->firmware_only;
	vec_for(device, &topology->devices)
		topology_note_described(topology, (*device)->class, (*device)->kind);
	if (!topology->described.coresight)
		explain_lack_of_coresight(topology);
	else if (topology->described.is_known && topology->described.cpuless_source &&
		 !topology->described.tracer)
		accept_lack_of_tracers(topology);
}

void topology_explain_missing_pmu(struct topology *topology, const char *root)
{
	uint64_t midr;

	if (!attribute_number(&midr, "%s/devices/system/cpu/cpu%d/regs/identification/midr_el1", root,
			      cpus_next(&topology->online, -1)))
		return;
	vec_for(finding, &topology->findings) {
		if (!finding_is(finding, FINDING_NO_PMU))
			continue;
		replace(&finding->message,
			xasprintf("the kernel has no cs_etm PMU on this %s (MIDR %#" PRIx64 ")",
				  core_name(midr) ?: "Arm core", midr));
		if (topology->described.coresight) {
			replace(&finding->cause, xstrdup("The kernel has not loaded the CoreSight core."));
		} else if (!topology_needs_no_coresight(topology)) {
			replace(&finding->cause,
				xstrdup("Firmware describes no trace device. That is usual in a virtual "
					"machine: the "
					"hypervisor offers its guests neither trace nor SPE."));
			replace(&finding->advice,
				xstrdup("In a cloud, use a bare-metal instance. On bare metal, look "
					"for a CoreSight switch in the firmware's setup."));
		}
	}
}
