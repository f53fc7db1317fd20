// SPDX-License-Identifier: GPL-2.0-or-later
/* CoreSight's configurations in configfs: named sets of features, which program a tracer for perf or sysfs
 * mode. */
#pragma once

#include "harness/test/evidence.h"

bool configuration_exists(const char *name);
/* The text of a file in a configuration's folder, or the reason that it has none, for the caller to free. */
char *configuration_answer(const char *name, const char *file);
/* The term that selects it in a cs_etm event, for the caller to free. Empty if perf does not know it. */
char *configuration_term(const char *name);
/* These two note how to undo the change, and give false after abandoning the evidence. */
bool configuration_set(const char *name, const char *file, const char *value, struct evidence *evidence);
bool feature_set_parameter(const char *feature, const char *parameter, uint64_t value,
			   struct evidence *evidence);
/*
 * No parameter can change while a configuration is active, and perf lets go of one only some time after its
 * event is closed. Call this before a changed parameter is put back.
 */
void configurations_await_perf(void);
