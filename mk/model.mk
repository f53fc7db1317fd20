# SPDX-License-Identifier: GPL-2.0-or-later
# The virtual board's trace hardware, a QEMU plugin.
PACKAGES_model := libglib2.0-dev pkgconf

MODEL_SOURCES := $(wildcard fixtures/vboard/model/*/*.c fixtures/vboard/model/devices/*/*.c)
MODEL_TEST_SOURCES := $(filter-out fixtures/vboard/model/plugin/%,$(MODEL_SOURCES)) $(wildcard tests/model/*.c)
# Expanded late, once pkg-config is installed.
MODEL_INCLUDES = -isystem build/model/qemu $(patsubst -I%,-isystem %,$(shell pkg-config --cflags glib-2.0))
MODEL_OPTIMISE := -fPIC -fvisibility=hidden -flto -flto-partition=none

$(eval $(call flavour,model,$(CC),$(CPPFLAGS) $(CFLAGS) $(MODEL_OPTIMISE),build/packages/host))

MODEL_TARGETS := $(call objects,model,$(MODEL_SOURCES)) $(call objects,sanitized,$(MODEL_TEST_SOURCES)) \
	$(patsubst %.c,build/tidy/%.ok,$(sort $(MODEL_SOURCES) $(MODEL_TEST_SOURCES)))
$(MODEL_TARGETS): FILE_FLAGS = $(MODEL_INCLUDES)
$(MODEL_TARGETS): | build/packages/model
$(foreach target,$(MODEL_TARGETS),$(if $(findstring /plugin/,$(target)),$(target))): | build/model/qemu

build/model/qemu:
	$(Q)mkdir -p $(@D)
	$(Q)folder=$$($(FETCH) qemu-header) && ln -sfn "$$folder" $@

build/host/vboard/model.so: $(call objects,model,$(MODEL_SOURCES))
	$(call say,LD,$@)
	$(Q)mkdir -p $(@D)
	$(Q)$(CC) $(CFLAGS) $(MODEL_OPTIMISE) $(LDFLAGS) -shared $^ -lglib-2.0 -lfdt -o $@

build/model/unit: $(call objects,sanitized,$(MODEL_TEST_SOURCES) tests/unit/unit.c $(wildcard base/*.c))
	$(call say,LD,$@)
	$(Q)mkdir -p $(@D)
	$(Q)$(CC) $(SANITIZE) $^ -lopencsd_c_api -ljansson -lz -lglib-2.0 -lfdt -o $@

build/model/%.dtb: tests/model/%.dts $(wildcard fixtures/boards/*.dtsi) | build/packages/host build/packages/vboard
	$(compile_tree)

test-tools: build/model/unit build/model/rig.dtb build/model/sources.dtb build/model/qualcomm.dtb
board-tools: build/model/rig.dtb
