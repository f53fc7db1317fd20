#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Real boards' device trees, as Debian ships them. make test-slow has the others, and both kernels.

load ../common
load ../board

@test "real trees: juno-r1, with a scatter-gather ETR, passes every route" {
	proves_tree "$(debian_tree lts juno-r1)" lts 12
}

@test "real trees: sdm845-db845c, whose devices have to move, passes every route" {
	proves_tree "$(debian_tree new sdm845-db845c)" new 16
}
