// SPDX-License-Identifier: GPL-2.0-or-later
#include "paths/hardware.h"

#include <string.h>

#include "base/text.h"

static const struct hardware table[] = {
	{ "arm,coresight-etm4x", "ARMHC500", "etm", "coresight-etm4x", CLASS_SOURCE, KIND_ETM },
	{ "arm,coresight-etm3x", NULL, "etm", "coresight-etm3x", CLASS_SOURCE, KIND_ETM },
	{ "arm,embedded-trace-extension", NULL, "ete", "coresight-etm4x", CLASS_SOURCE, KIND_ETE },
	{ "arm,coresight-stm", "ARMHC502", "stm", "coresight-stm", CLASS_SOURCE, KIND_STM },
	{ "-static-tpdm", NULL, "tpdm", "coresight-tpdm", CLASS_SOURCE, KIND_STATIC_TPDM },
	{ "-tpdm", NULL, "tpdm", "coresight-tpdm", CLASS_SOURCE, KIND_TPDM },
	{ REMOTE_COMPATIBLE, NULL, "remote_etm", NULL, CLASS_SOURCE, KIND_REMOTE },
	{ "arm,coresight-dummy-source", NULL, "dummy_source", "coresight-dummy", CLASS_SOURCE, KIND_DUMMY },
	{ "arm,coresight-dynamic-funnel", "ARMHC9FF", "funnel", "coresight-funnel", CLASS_LINK, KIND_FUNNEL },
	{ "arm,coresight-static-funnel", "ARMHC9FE", "funnel", "coresight-funnel", CLASS_LINK, KIND_FUNNEL },
	{ "arm,coresight-funnel", NULL, "funnel", "coresight-funnel", CLASS_LINK, KIND_FUNNEL },
	{ "arm,coresight-dynamic-replicator", "ARMHC98D", "replicator", "coresight-replicator", CLASS_LINK,
	  KIND_REPLICATOR },
	{ "arm,coresight-static-replicator", "ARMHC985", "replicator", "coresight-replicator", CLASS_LINK,
	  KIND_REPLICATOR },
	{ ",coresight-replicator", NULL, "replicator", "coresight-replicator", CLASS_LINK, KIND_REPLICATOR },
	{ "qcom,coresight-tpda", NULL, "tpda", "coresight-tpda", CLASS_LINK, KIND_TPDA },
	{ "qcom,coresight-tnoc", NULL, "traceNoc", "coresight-tnoc", CLASS_LINK, KIND_TNOC },
	{ "qcom,coresight-itnoc", NULL, "traceNoc", "coresight-tnoc", CLASS_LINK, KIND_ITNOC },
	{ "arm,coresight-tmc", "ARMHC97C", "tmc_", "coresight-tmc", CLASS_SINK, KIND_ETR },
	{ "arm,coresight-tmc", "ARMHC501", "tmc_", "coresight-tmc", CLASS_SINK, KIND_ETR },
	{ "arm,coresight-etb10", NULL, "etb", "coresight-etb10", CLASS_SINK, KIND_ETB },
	{ "ultrasoc,smb", "HISI03A1", "ultra_smb", "ultrasoc-smb", CLASS_SINK, KIND_SMB },
	{ "arm,trace-buffer-extension", NULL, "trbe", "coresight-trbe", CLASS_SINK, KIND_TRBE },
	{ "arm,coresight-tpiu", "ARMHC979", "tpiu", "coresight-tpiu", CLASS_SINK, KIND_TPIU },
	{ "arm,coresight-dummy-sink", NULL, "dummy_sink", "coresight-dummy", CLASS_SINK, KIND_DUMMY },
	{ "arm,coresight-catu", "ARMHC9CA", "catu", "coresight-catu", CLASS_HELPER, KIND_CATU },
	{ "arm,coresight-cti", NULL, "cti_", "coresight-cti", CLASS_HELPER, KIND_CTI },
	{ "-ctcu", NULL, "ctcu", "coresight-ctcu", CLASS_HELPER, KIND_CTCU },
};

const struct hardware *hardware_by_compatible(const char *compatible)
{
	for (size_t i = 0; i < ARRAY_SIZE(table); i++)
		if (strstr(compatible, table[i].compatible))
			return &table[i];
	return NULL;
}

const struct hardware *hardware_by_acpi_name(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(table); i++)
		if (table[i].acpi_id && text_starts_with(name, table[i].acpi_id))
			return &table[i];
	return NULL;
}

/* Vendor kernels leave out the upper bits of the designer's code, so only these are compared. */
#define PART_AND_DESIGNER 0x3ffff

const struct hardware *hardware_of_primecell(uint32_t peripheral_id, bool has_cpu_and_output)
{
	static const struct {
		const char *compatible;
		uint32_t ids[6];
	} parts[] = {
		{ "arm,coresight-etm3x", { 0xbb921, 0xbb955, 0xbb956, 0xbb950, 0xbb95f, 0xb006f } },
		{ "arm,coresight-etm4x", { 0xbb95d, 0xbb95e, 0xbb95a, 0xbb959 } },
		{ "arm,coresight-stm", { 0xbb962, 0xbb963 } },
		{ "arm,coresight-dynamic-funnel", { 0xbb908, 0xbb9eb } },
		{ "arm,coresight-dynamic-replicator", { 0xbb909, 0xbb9ec } },
		{ "arm,coresight-tmc", { 0xbb961, 0xbb9e8, 0xbb9e9, 0xbb9ea } },
		{ "arm,coresight-etb10", { 0xbb907 } },
		{ "arm,coresight-tpiu", { 0xbb912, 0x4b912, 0xbb9e7 } },
		{ "arm,coresight-catu", { 0xbb9ee } },
		{ "arm,coresight-cti", { 0xbb906, 0xbb922, 0xbb9a8, 0xbb9aa, 0xbb9ed } },
		/* The trees of Qualcomm's own kernels state these in place of the hardware's. */
		{ "qcom,coresight-tpdm", { 0xbb968 } },
		{ "qcom,coresight-tpda", { 0xbb969 } },
	};
	/* The lowest byte of Qualcomm's own IDs says how the part was built. */
	static const struct {
		const char *compatible;
		uint32_t id;
	} families[] = { { "qcom,coresight-tpdm", 0xf0e00 },
			 { "qcom,coresight-tpda", 0xf0f00 },
			 { "qcom,coresight-tnoc", 0xf0c00 } };

	for (size_t i = 0; i < ARRAY_SIZE(families); i++)
		if ((peripheral_id & 0xfff00) == families[i].id)
			return hardware_by_compatible(families[i].compatible);
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		for (size_t j = 0; j < ARRAY_SIZE(parts[i].ids) && parts[i].ids[j]; j++)
			if (!((parts[i].ids[j] ^ peripheral_id) & PART_AND_DESIGNER))
				return hardware_by_compatible(parts[i].compatible);
	/* A newer core gives its tracer, its CTI and its debug unit one ID. Only the tracer has an output. */
	return has_cpu_and_output ? hardware_by_compatible("arm,coresight-etm4x") : NULL;
}
