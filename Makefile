# SPDX-License-Identifier: GPL-2.0-or-later
# The programs. Each file in mk/ adds the targets of one other job.
VERSION := 0.1.0

MAKEFLAGS += --no-builtin-rules --no-print-directory
# Parallel unless the caller chose, and only at the top: a sub-make shares its parent's jobs.
ifeq ($(MAKELEVEL),0)
MAKEFLAGS += -j$(shell nproc)
endif
.DELETE_ON_ERROR:
.SECONDARY:
.PHONY: all arm64 clean FORCE

Q := $(if $(V),,@)
say = $(if $(V),,@printf '  %-6s %s\n' '$1' '$2')

NATIVE_ARM64 := $(filter aarch64,$(shell uname -m))
CROSS_COMPILE ?= $(if $(NATIVE_ARM64),,aarch64-linux-gnu-)
FETCH := fixtures/vboard/fetch

CFLAGS ?= -O2 -g
# Callbacks have their parameters dictated, so unused ones are no sign of a mistake.
PROJECT_FLAGS := -std=gnu11 -D_GNU_SOURCE -I. -DCSROUTE_VERSION='"$(VERSION)"' -pthread \
	-Wall -Wextra -Wno-unused-parameter -Wshadow -Wmissing-prototypes $(if $(WERROR)$(CI),-Werror)
SANITIZE := -Og -g1 -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
LIBS := -lopencsd_c_api -lopencsd -lelf -lfdt -ljansson -linih -lz -lzstd -lresolv -lm -pthread

CLI_SOURCES := $(wildcard harness/cli/*.c)
LIBRARY_SOURCES := $(filter-out $(CLI_SOURCES),$(wildcard base/*.c paths/*.c results/*.c harness/*/*.c harness/*/*/*.c cases/*/*.c))
SOURCES := $(LIBRARY_SOURCES) $(CLI_SOURCES)
objects = $(patsubst %.c,build/$1/obj/%.o,$2)

# build/packages/NAME stands for the Debian packages in PACKAGES_NAME; use it as an order-only prerequisite.
PACKAGES_host := gcc libc6-dev libopencsd-dev libelf-dev libdw-dev libfdt-dev libjansson-dev libinih-dev zlib1g-dev libzstd-dev
PACKAGES_arm64 := $(if $(NATIVE_ARM64),libstdc++-12-dev,\
	gcc-aarch64-linux-gnu libc6-dev-arm64-cross libstdc++-12-dev-arm64-cross)

all: build/host/csroute
arm64: build/arm64/csroute

build/packages/%: Makefile $(wildcard mk/*.mk)
	$(Q)scripts/need $(PACKAGES_$*)
	$(Q)mkdir -p $(@D) && touch $@

# $(call flavour,NAME,COMPILER,FLAGS,PREREQUISITES): how build/NAME/obj/ is compiled.
define flavour
build/$1/obj/%.o: %.c | $4
	$$(call say,CC,$$@)
	$$(Q)mkdir -p $$(@D)
	$$(Q)$2 $$(PROJECT_FLAGS) $3 $$(FILE_FLAGS) -MMD -MP -c $$< -o $$@
endef

ARM64_LIBRARIES := $(if $(NATIVE_ARM64),,build/arm64/sysroot)
# One partition keeps top-level assembly beside the code that names its symbols.
ARM64_FLAGS := -O2 -flto -flto-partition=one -ffunction-sections \
	$(if $(ARM64_LIBRARIES),-isystem $(ARM64_LIBRARIES)/usr/include \
	-isystem $(ARM64_LIBRARIES)/usr/include/aarch64-linux-gnu -L$(ARM64_LIBRARIES)/usr/lib/aarch64-linux-gnu)

$(eval $(call flavour,host,$(CC),$(CPPFLAGS) $(CFLAGS),build/packages/host))
$(eval $(call flavour,sanitized,$(CC),$(SANITIZE),build/packages/host))
$(eval $(call flavour,arm64,$(CROSS_COMPILE)gcc,$(ARM64_FLAGS),build/packages/host build/packages/arm64 $(ARM64_LIBRARIES)))

build/arm64/sysroot:
	$(Q)mkdir -p $(@D)
	$(Q)folder=$$($(FETCH) arm64-sysroot) && ln -sfn "$$folder" $@

# A deleted file leaves nothing newer than the program, so the list of files is a prerequisite too.
build/sources: FORCE
	$(Q)mkdir -p $(@D)
	$(Q)echo '$(SOURCES)' | cmp -s - $@ || echo '$(SOURCES)' >$@

build/host/csroute build/sanitized/csroute build/arm64/csroute build/sanitized/unit: .EXTRA_PREREQS := build/sources

build/host/csroute: $(call objects,host,$(SOURCES))
	$(call say,LD,$@)
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBS) -o $@

build/sanitized/csroute: $(call objects,sanitized,$(SOURCES))
	$(call say,LD,$@)
	$(Q)$(CC) $(SANITIZE) $^ $(LIBS) -o $@

build/arm64/csroute: $(call objects,arm64,$(SOURCES))
	$(call say,LD,$@)
	$(Q)$(CROSS_COMPILE)gcc $(ARM64_FLAGS) -static -Wl,--gc-sections,--strip-debug $^ $(LIBS) -lstdc++ -lm -o $@

clean:
	rm -rf build

include $(wildcard mk/*.mk)
-include $(shell find build/*/obj -name '*.d' 2>/dev/null)
