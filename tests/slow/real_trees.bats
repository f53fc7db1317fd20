#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Each tree passes every route on both kernels, and sysfs shows the routes that the tree describes.

load ../common
load ../board

proves_debian_tree() {
	proves_tree "$(debian_tree lts "$1")" lts "$2"
	proves_tree "$(debian_tree new "$1")" new "$2"
}

proves_stock_tree() {
	proves_tree "${VBOARD%/*}/vboard/boards/$1.dtb" lts "$2"
	proves_tree "${VBOARD%/*}/vboard/boards/$1.dtb" new "$2"
}

@test "real trees: juno-r1" {
	proves_debian_tree juno-r1 12
}

@test "real trees: hi3660-hikey960" {
	proves_debian_tree hi3660-hikey960 24
}

@test "real trees: sdm845-db845c" {
	proves_debian_tree sdm845-db845c 16
}

@test "real trees: imx8mp-evk" {
	proves_debian_tree imx8mp-evk 8
}

@test "stock trees: n1sdp" {
	proves_stock_tree n1sdp 8
}

@test "stock trees: split" {
	proves_stock_tree split 4
}

@test "stock trees: assorted" {
	proves_stock_tree assorted 8
}
