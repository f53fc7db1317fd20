# SPDX-License-Identifier: GPL-2.0-or-later
# The virtual board's launcher, and the files that it expects in the folder vboard/ beside it.
.PHONY: vboard run driver-check

PACKAGES_vboard := device-tree-compiler debian-archive-keyring xz-utils
VBOARD_HOME := build/host/vboard
LAUNCHER_SOURCES := $(wildcard fixtures/vboard/launcher/*.c fixtures/vboard/launcher/*/*.c)
BOARD_TREES := $(patsubst fixtures/%.dts,$(VBOARD_HOME)/%.dtb,$(wildcard fixtures/boards/*.dts))
VBOARD_PROGRAMS := $(addprefix $(VBOARD_HOME)/,csroute init perf-route-walk)
CHECK_BOARDS := $(patsubst fixtures/boards/%,$(VBOARD_HOME)/%,$(patsubst %.dts,%.dtb,$(wildcard fixtures/boards/check/*)))
# fetch, all that its recipes read, and the other scripts.
FETCH_FILES := $(patsubst fixtures/vboard/%,$(VBOARD_HOME)/%,\
	$(wildcard $(addprefix fixtures/vboard/,fetch prefetch gdb-commands parts/* kernel/* modules/* series/* *.config)))
VBOARD_DATA := $(BOARD_TREES) $(CHECK_BOARDS) $(FETCH_FILES) $(VBOARD_HOME)/machine.dtb $(VBOARD_HOME)/model.so \
	$(VBOARD_HOME)/known-bugs.json

# An arm64 machine is taken to be a board, which has no use for QEMU until `make vboard` asks for it.
all: $(if $(NATIVE_ARM64),,vboard)
board-tools: vboard
test-tools: build/host/csroute-vboard $(BOARD_TREES) $(CHECK_BOARDS) $(VBOARD_HOME)/machine.dtb $(FETCH_FILES) \
	$(VBOARD_HOME)/known-bugs.json build/host/launcher-unit
vboard: build/host/csroute-vboard $(VBOARD_PROGRAMS) $(VBOARD_DATA)

build/host/csroute-vboard: $(call objects,host,$(LAUNCHER_SOURCES))
# Beside the launcher, so that it finds the same files.
build/host/launcher-unit: $(call objects,host,$(filter-out %/main.c,$(LAUNCHER_SOURCES)) \
	$(wildcard tests/launcher/*.c) tests/unit/unit.c)
build/host/csroute-vboard build/host/launcher-unit: $(call objects,host,$(wildcard base/*.c))
	$(call say,LD,$@)
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) $^ -ldw -lelf -lfdt -ljansson -lz -o $@

# For the launcher's unit tests, an object that passes for a module with DWARF.
test-tools: build/host/sample/coresight.ko
build/host/sample/coresight.ko: tests/launcher/sample/driver.c | build/packages/arm64
	$(call say,CC,$@)
	$(Q)install -D -m 644 $< $(@D)/driver.c
	$(Q)$(CROSS_COMPILE)gcc -O2 -g -c $< -o $@

$(VBOARD_HOME)/init: $(call objects,arm64,$(wildcard fixtures/vboard/guest/*.c base/*.c))
	$(call say,LD,$@)
	$(Q)mkdir -p $(@D)
	$(Q)$(CROSS_COMPILE)gcc $(ARM64_FLAGS) -static -s $^ -lfdt -ljansson -lz -o $@

# These name arm64's registers.
ARM64_TIDY := $(patsubst %,build/tidy/fixtures/vboard/guest/%.ok,injector module_loader)
$(ARM64_TIDY): FILE_FLAGS = --target=aarch64-linux-gnu
$(ARM64_TIDY): | build/packages/arm64

$(VBOARD_HOME)/csroute: build/arm64/csroute
$(VBOARD_HOME)/perf-route-walk: fixtures/vboard/guest/perf-route-walk
$(filter-out %/init,$(VBOARD_PROGRAMS)):
	$(Q)install -D $< $@

# The launcher gets the harness's table as data, so that it includes nothing of the harness.
$(VBOARD_HOME)/known-bugs.json: build/host/csroute
	$(Q)mkdir -p $(@D)
	$(Q)$< bugs --format json >$@

$(VBOARD_HOME)/check/%.expect: fixtures/boards/check/%.expect
	$(Q)install -D -m 644 $< $@

$(VBOARD_HOME)/check/%.txt: fixtures/boards/check/%.txt
	$(Q)install -D -m 644 $< $@

$(FETCH_FILES): $(VBOARD_HOME)/%: fixtures/vboard/%
	$(Q)mkdir -p $(@D) && cp -f $< $@

define compile_tree
$(call say,DTC,$@)
$(Q)mkdir -p $(@D)
$(Q)$(CC) -E -P -undef -nostdinc -x assembler-with-cpp $< | dtc --quiet -I dts -O dtb -o $@
endef

$(VBOARD_HOME)/boards/%.dtb: fixtures/boards/%.dts $(wildcard fixtures/boards/*.dtsi) \
		| build/packages/host build/packages/vboard
	$(compile_tree)

$(VBOARD_HOME)/check/%.dtb: fixtures/boards/check/%.dts $(wildcard fixtures/boards/*.dtsi) \
		| build/packages/host build/packages/vboard
	$(compile_tree)

$(VBOARD_HOME)/machine.dtb: fixtures/vboard/machine.dts fixtures/vboard/launcher/board/layout.h \
		| build/packages/host build/packages/vboard
	$(compile_tree)

BOARD ?= juno
KERNEL ?= lts

run: vboard
	$(Q)build/host/csroute-vboard --board '$(BOARD)' --kernel '$(KERNEL)' $(ARGS)

driver-check: vboard
	$(Q)KERNEL='$(KERNEL)' fixtures/vboard/driver-check/run $(BUGS)

.PHONY: fixes
fixes:
	$(Q)fixtures/vboard/fixes/make-series build/fixes
