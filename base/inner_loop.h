// SPDX-License-Identifier: GPL-2.0-or-later
/* For code that runs for each packet or range of a trace. Under an emulator, every return costs a lookup. */
#pragma once

/* Inlines all that the function calls. */
#define INNER_LOOP __attribute__((flatten))
/* Keeps a rare path out of an inner loop. */
#define OUT_OF_LINE __attribute__((noinline))
