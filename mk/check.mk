# SPDX-License-Identifier: GPL-2.0-or-later
# Tests, lint and benchmarks. Other files add what their tests need to test-tools and board-tools.
.PHONY: test test-quick test-slow soak boards faults bench test-tools board-tools bench-tools lint lint-format lint-layers lint-shell format

PACKAGES_test := bats git jq linux-perf gdb-multiarch
# To build the debug kernel and the one with 64 KiB pages.
PACKAGES_kernel := flex bison bc
PACKAGES_slow := lcov
PACKAGES_bench := time
PACKAGES_lint := clang-format clang-tidy shellcheck

build/sanitized/unit: $(call objects,sanitized,$(LIBRARY_SOURCES) $(wildcard tests/unit/*.c))
	$(call say,LD,$@)
	$(Q)$(CC) $(SANITIZE) $^ $(LIBS) -o $@

test-tools: build/packages/test build/host/csroute build/sanitized/csroute build/sanitized/unit
board-tools: all arm64 build/packages/test
bench-tools: board-tools build/packages/bench

test-quick: test-tools
	$(Q)tests/run tests/host

test: test-tools board-tools
	$(Q)tests/run tests/board tests/host

# These take too long to repeat for the sake of a failed boot's files, so bats keeps its folder and names it.
test-slow soak: test-tools board-tools build/packages/kernel build/packages/slow
	$(Q)JOBS=1 tests/run --no-tempdir-cleanup tests/$(@:test-%=%)

boards: board-tools
	$(Q)tests/boards/run

faults: board-tools
	$(Q)tests/faults/run

# One at a time, so that no benchmark disturbs another. BENCH=name picks one.
bench: bench-tools
	$(Q)status=0; for script in tests/bench/$(or $(BENCH),*).sh; do $$script || status=1; done; exit $$status

SOURCE_FOLDERS := $(wildcard base paths results harness cases fixtures tests scripts packaging .ci)
C_FILES := $(shell find $(SOURCE_FOLDERS) -name '*.[ch]')
SHELL_FILES = $(sort $(shell find $(SOURCE_FOLDERS) -name '*.sh' -o -name '*.bash' -o -name '*.bats'; \
	grep -rlE '^#!.*/(env )?(ba)?sh\b' $(SOURCE_FOLDERS)))

# clang-tidy lacks the headers for a kernel's module.
lint: lint-format lint-layers lint-shell \
	$(patsubst %.c,build/tidy/%.ok,$(filter-out fixtures/vboard/modules/%,$(filter %.c,$(C_FILES))))

lint-format: | build/packages/lint
	$(Q)clang-format --dry-run --Werror $(C_FILES)

lint-layers:
	$(Q)scripts/check-layers

lint-shell: | build/packages/lint
	$(Q)shellcheck --external-sources --source-path=SCRIPTDIR $(SHELL_FILES)

# How many states clang's analyzer explores from each function. This is clang's own default, and lint's time is
# nearly proportional to it.
ANALYZER_STATES ?= 225000

build/tidy/states: FORCE
	$(Q)mkdir -p $(@D)
	$(Q)echo $(ANALYZER_STATES) | cmp -s - $@ || echo $(ANALYZER_STATES) >$@

build/tidy/%.ok: %.c .clang-tidy build/tidy/states $(filter %.h,$(C_FILES)) | build/packages/lint build/packages/host
	$(call say,TIDY,$<)
	$(Q)mkdir -p $(@D)
	$(Q)clang-tidy --quiet $< -- $(PROJECT_FLAGS) $(FILE_FLAGS) \
		-Xclang -analyzer-config -Xclang max-nodes=$(ANALYZER_STATES) >$@ 2>&1 || { cat $@; exit 1; }

format: | build/packages/lint
	$(Q)clang-format -i $(C_FILES)
