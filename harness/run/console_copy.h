// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The copy of a test's evidence that --embed may print: it has no kernel text, no kernel address and no other
 * program's trace. Nothing goes into it unless it is known to be harmless.
 */
#pragma once

/*
 * Makes it in the subfolder CONSOLE_COPY of the evidence in `folder`, but only if it is judged as the whole
 * evidence is. It decodes, so it belongs in a process of its own.
 */
void console_copy_make(const char *folder);
/* The same, in such a process. */
void console_copy_make_isolated(const char *folder);
