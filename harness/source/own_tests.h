// SPDX-License-Identifier: GPL-2.0-or-later
/* The subjects that stand for the user's own tests, and the options that give them. */
#pragma once

#include "harness/source/scope.h"

extern const struct subject each_script, each_perf_test, each_kunit_module;

/* Each takes the value of its option, and refuses one that would give no test, or a second of one name. */
bool own_tests_add_script(own_test_list *tests, const char *path, struct error *error);
bool own_tests_add_perf_folder(own_test_list *tests, const char *folder, struct error *error);
bool own_tests_add_kunit_module(own_test_list *tests, const char *module, struct error *error);
void own_tests_free(own_test_list *tests);

/* With Unix line ends and no byte order mark, for the caller to free. `is_clean` may be NULL. */
char *script_read(const char *path, bool *is_clean, struct error *error);
