// SPDX-License-Identifier: GPL-2.0-or-later
/* Two builds can have one version number, so shards are compared by these. */
#pragma once

#include "paths/topology.h"

/* A checksum of this program, and one of the build ID of the kernel and of each trace driver's module. */
json_t *builds_describe(const struct topology *topology);
