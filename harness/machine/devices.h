// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The one way to a trace device's files. Reading or writing one of a device that the user has excluded does
 * not happen, and ends the test in an error: see device_read_failure().
 */
#pragma once

#include <linux/perf_event.h>

#include "harness/capture/capture.h"
#include "harness/isa/tracer.h"
#include "harness/test/evidence.h"
#include "paths/topology.h"

#define DEVICE_FOLDER "/sys/bus/coresight/devices"
#define CONFIGURATIONS_FOLDER "/sys/kernel/config/cs-syscfg"
#define STM_POLICIES_FOLDER "/sys/kernel/config/stp-policy"

/* Looks only at the folder, which is harmless for any device. */
bool device_has(const struct device *device, const char *file);
/* For the caller to free. */
char *device_path(const struct device *device, const char *file);
/* The trimmed text, for the caller to free; NULL and errno if it cannot be read. */
char *device_text(const struct device *device, const char *file);
/* Opens the device's file in /dev. */
int device_open(const struct device *device, int flags);
/* Writes a file, after noting how to undo that. False after abandoning the evidence. */
bool device_set(const struct device *device, const char *file, const char *value, struct evidence *evidence);

/* The driver answers these from memory, so they are harmless for any device too. */
bool device_is_enabled(const struct device *device);
/* A source or sink that sysfs mode has enabled, or NULL. */
const struct device *devices_find_enabled(const struct topology *topology);
/* Whether the kernel has joined the helper, such as a CTI, to the device. */
bool devices_are_associated(const struct device *helper, const struct device *device);

/*
 * One of a device's numeric files, such as "trcidr/trcidr0". One that cannot be read gives zero, and the test
 * then ends in an error: see device_read_failure().
 */
uint64_t device_number(const struct device *device, const char *file);
/* The same for a file that only some devices or kernels have. Zero if this one lacks it. */
uint64_t device_optional_number(const struct device *device, const char *file);
/* The first file that this process could not read and why, or NULL. */
const char *device_read_failure(void);

/* The first cell of a property of the device's node. False without a device tree, or without the property. */
bool device_property(const struct device *device, const char *name, uint32_t *value);

/* Zero, or the errno with which the kernel refused the value. Nothing is noted for undoing. */
int device_write(const struct device *device, const char *file, const char *value);
/* The file's text or the reason that it has none, for the caller to free. */
char *device_answer(const struct device *device, const char *file);

/* The ID registers, with the trace ID of a kernel that sends no HW_ID record. The CPU must be online. */
struct tracer tracer_read(const struct route *route);
/* The term contextid has an effect only if both hold. */
bool tracer_has_thread_ids(const struct device *source);
bool in_first_pid_namespace(void);
/* As it does on a core with the virtualisation host extensions. False too if the driver does not show it. */
bool kernel_runs_at_el2(void);
/* The driver refuses the files that hold process IDs to a reader in any other namespace. */
bool tracer_file_is_hidden(const char *file);
/*
 * Before Linux 5.12, contextid always means CONTEXTIDR_EL1. That holds no thread ID if the kernel runs at
 * EL2, and nothing tells user space whether it does.
 */
bool kernel_may_trace_no_thread_ids(void);
/* The TRCCONFIGR that the driver programs for a cs_etm event. */
uint32_t tracer_config(const struct perf_event_attr *attr);

/* The value of the sinkid term. False if perf cannot use the sink. */
bool sink_hash(const struct device *sink, uint64_t *hash, struct error *error);
/* The name of the sink with that hash, or else the hash in hex, for the caller to free. */
char *sink_name(const struct topology *topology, const struct device *likeliest, uint32_t hash);
/* How many bytes it holds before it wraps, when the AUX buffer has `aux_size`. */
size_t sink_capacity(const struct device *sink, size_t aux_size);

bool sink_has_catu(const struct device *sink);
/* Whether the kernel enables a CATU or a CTI along with it. */
bool device_has_helper(const struct topology *topology, const struct device *device);
/* From 1 for the source, or 0 if it is not on the route. A helper has the sum of the places that it helps. */
unsigned route_place_of(const struct route *route, const struct device *device);

/* An event on a thread alone takes a trace ID for each CPU in turn, and the last of a large machine get none.
 */
bool route_gets_thread_trace_id(const struct topology *topology, const struct route *route);

/* A source that sysfs mode has enabled in a way that takes `route` from perf, or NULL. */
const struct device *route_sysfs_user(const struct topology *topology, const struct route *route);

/* The STM's folder in STM_POLICIES_FOLDER, for the caller to free; or NULL. */
char *stm_policy_folder(const struct device *stm);
