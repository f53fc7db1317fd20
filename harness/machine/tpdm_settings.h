// SPDX-License-Identifier: GPL-2.0-or-later
/* A TPDM's part of settings.h. */
#pragma once

#include <stdio.h>

/* `folder` is the TPDM's in sysfs, which has to have the file reset_dataset. */
void tpdm_put_settings(FILE *out, const char *folder);
