// SPDX-License-Identifier: GPL-2.0-or-later
/* What the machine has: trace devices, the links between them, and every route from a source to a sink. */
#pragma once

#include <jansson.h>

#include "base/cpus.h"
#include "base/error.h"

enum device_class {
	CLASS_SOURCE,
	CLASS_LINK,
	CLASS_SINK,
	CLASS_LINKSINK,
	CLASS_HELPER,
	CLASS_UNKNOWN,
};

enum device_kind {
	KIND_OTHER,
	KIND_ETM,
	KIND_ETE,
	KIND_FUNNEL,
	KIND_REPLICATOR,
	KIND_ETF,
	KIND_ETB, /* ETB10, or a TMC built as one */
	KIND_ETR,
	KIND_SMB,
	KIND_TRBE,
	KIND_TPIU,
	KIND_STM,
	KIND_CTI,
	KIND_CATU,
	KIND_TPDM,        /* the first of Qualcomm's: a monitor, which is a source */
	KIND_STATIC_TPDM, /* one without registers, which is always on */
	KIND_TPDA,        /* an aggregator, which gives the data of TPDMs a trace ID */
	KIND_TNOC,        /* an aggregator with no control of single inputs */
	KIND_ITNOC,       /* a TNOC that has no trace ID, and feeds one that has */
	KIND_CTCU,        /* the last of Qualcomm's: it filters what ETRs take by trace ID */
	KIND_REMOTE,      /* the tracer of a processor on which Linux does not run */
	KIND_DUMMY,
};

#define MAX_DEVICES 16384
#define MAX_ROUTES 1000000

struct device {
	char *name;          /* the kernel's; may change between boots */
	char *id;            /* does not */
	char *firmware_node; /* NULL if unknown */
	enum device_class class;
	enum device_kind kind;
	int cpu;            /* -1 unless it belongs to one */
	char *label;        /* for people: the name, and the id where it differs */
	size_t index;       /* in the topology's devices */
	const char *driver; /* the module for a device read from firmware; else NULL */
	char *bus_id;       /* the id that its parent gives, also for a per-CPU device; NULL if unknown */
	bool reaches_loop;  /* of a source: the outputs lead from it into a cycle */
	bool kind_is_guess; /* firmware does not say how this TMC was built */
	bool offered;       /* perf lists it as a sink, or we cannot tell */
	bool excluded;      /* by the user, so nothing may touch it */
	struct {
		struct link *items;
		size_t count;
	} outputs; /* in the order in which the kernel tries them */
};

struct link {
	struct device *from, *to;
	int out, in;       /* `in` is -1 if the far end does not show the link */
	char *only_source; /* the firmware node of the one source that may pass, or NULL */
	size_t order;      /* among the outputs of `from` */
};

struct route {
	int cpu;
	struct device *source, *sink;
	VEC(const struct link *) links; /* source to sink; none for a TRBE */
	bool recordable;
	const char *reason; /* why not */
};

/* A route from a CPU that is gone because the kernel lacks one of its links or its sink. */
struct lost_route {
	int cpu;
	char *sink_id;
	char *lost_with;                    /* the missing device, as its finding names it */
	VEC(const struct device *) devices; /* those on the route that the kernel has */
	bool is_guess; /* firmware could not be read, so the route may never have existed */
};

enum severity {
	SEVERITY_NOTE,
	SEVERITY_WARNING,
	SEVERITY_ERROR,
};

/* Of a device that firmware describes, and that the kernel lacks or cannot use. */
enum absence {
	ABSENT_NOT,
	ABSENT_FROM_ROUTES,         /* recordable routes are lost with it, or may be */
	ABSENT_FROM_CPULESS_ROUTES, /* a run goes on without those, unless it is strict */
	ABSENT_BESIDE_ROUTES,
};

struct finding {
	enum severity severity;
	enum absence absence;
	const char *code;
	char *device; /* NULL for the machine as a whole */
	int cpu;      /* -1 unless it is about one */
	char *message, *cause, *advice;
	enum device_kind absent_kind;
};

struct spe_pmu {
	char *name;
	struct cpus cpus;
	uint64_t min_interval; /* the shortest sampling period; zero if unknown */
	uint64_t midr;         /* of its first CPU; zero if unknown */
};

struct ptt_filter {
	char *address;  /* 0000:00:10.0 */
	uint32_t value; /* for the event's `filter` field */
	bool root_port;
};

struct ptt_pmu {
	char *name;
	int cpu; /* the one to open the event on; -1 if unknown */
	VEC(struct ptt_filter) filters;
};

struct topology {
	bool firmware_only; /* read from a device tree or ACPI tables, with no kernel */
	bool from_acpi;
	bool describes_trbe; /* firmware does, whether or not the kernel has one */
	bool has_pmu;        /* cs_etm */
	struct {
		bool is_known; /* a copy of sysfs may lack both the firmware and the buses */
		bool coresight, tracer, cpuless_source;
	} described; /* by firmware, whether or not the kernel has a driver for it */
	struct cpus present, online;
	VEC(struct device *) devices;
	VEC(struct link) links;
	VEC(struct route) routes;         /* by CPU, then nearest sink first */
	VEC(struct route) cpuless_routes; /* from each source that belongs to no CPU, with a CPU of -1 */
	VEC(struct lost_route) lost_routes;
	VEC(struct finding) findings;
	VEC(struct spe_pmu) spe;
	VEC(struct ptt_pmu) ptt;
};

/* `root` stands for /sys. NULL on unreadable input, or past a limit. */
struct topology *topology_from_sysfs(const char *root, struct error *error);
struct topology *topology_from_dtb(const char *path, struct error *error);
/* A DSDT and its SSDTs, and optionally the MADT. It runs ACPICA's acpiexec. */
struct topology *topology_from_acpi(char *const *paths, size_t count, struct error *error);
/*
 * Reads `root` again after devices were bound anew, and gives each device its present kernel name. Pointers
 * into the topology stay good. False, with the first difference, if the graph is no longer the same.
 */
bool topology_refresh(const struct topology *topology, const char *root, struct error *error);
/* The inverse of topology_to_json(), for judging saved runs. */
struct topology *topology_from_json(const json_t *json, struct error *error);
void topology_free(struct topology *topology);

/* Adds the findings about the state of the devices: debug forbidden, KPTI, sources and sinks left enabled. */
void topology_examine_state(struct topology *topology, const char *root);
/* The same for /sys, and the findings about this process: rights, locked memory, a run that was killed. */
void topology_examine_live(struct topology *topology);
/* Adds the findings from holding the links against the ACPI tables in `root`, if it has any. It runs
 * acpiexec. */
void topology_compare_with_acpi(struct topology *topology, const char *root);

/* By kernel name or id, in any letter case. */
struct device *topology_find(const struct topology *topology, const char *name_or_id);
bool route_crosses(const struct route *route, const struct device *device);

/* The route to the sink that the kernel documents as the default. NULL if the CPU has none. */
const struct route *topology_default_route(const struct topology *topology, int cpu);
/*
 * The kernel follows outputs with no guard against a cycle, and overflows its stack in one. Whether that
 * would happen in its search from this CPU, or from any if it is -1, for the sink, or for a default if it is
 * NULL.
 */
bool topology_search_would_loop(const struct topology *topology, int cpu, const struct device *sink);
/* Many servers have SPE or PTT alone, whether or not the CoreSight core is loaded. */
bool topology_needs_no_coresight(const struct topology *topology);
/* Many of Qualcomm's boards describe TPDMs and an STM, and no tracer of a CPU. */
bool topology_needs_no_tracer(const struct topology *topology);
/* The first TPDA or TNOC on a TPDM's route, whose trace ID its data gets. NULL if there is none. */
const struct device *route_aggregator(const struct route *route);

static inline bool kind_is_tpdm(enum device_kind kind)
{
	return kind == KIND_TPDM || kind == KIND_STATIC_TPDM;
}

static inline bool kind_is_qualcomms(enum device_kind kind)
{
	return kind >= KIND_TPDM && kind <= KIND_CTCU;
}

/*
 * Sets chosen[i] for the fewest of `routes` that cross every link and reach every sink that they all do.
 * On a graph too tangled to search through, it is the fewest found.
 */
void routes_cover(const struct route *const *routes, size_t count, bool *chosen);

/* Whether firmware describes a trace device that the kernel lacks or cannot use. */
bool topology_lacks_a_device(const struct topology *topology);
size_t topology_count_findings(const struct topology *topology, enum severity severity);

/* As JSON spells them. Each ends with NULL. */
extern const char *const device_class_names[], *const device_kind_names[], *const severity_names[];

json_t *topology_to_json(const struct topology *topology);
