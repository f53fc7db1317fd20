# SPDX-License-Identifier: GPL-2.0-or-later
# What the tests of csroute decode need.

build/host/make-capture: $(call objects,host,tests/captures/make_capture.c tests/captures/encoder.c \
		harness/workload/predictor.c $(wildcard base/*.c))
	$(call say,LD,$@)
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBS) -o $@

build/host/make-encodings: $(call objects,host,$(LIBRARY_SOURCES) \
		$(addprefix tests/captures/,make_encodings.c random_trace.c random_sink.c packet_writer.c encoder.c))
	$(call say,LD,$@)
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBS) -o $@

CAPTURE_TEST_SOURCES := $(addprefix tests/captures/,encoder.c digest.c random_trace.c random_sink.c packet_writer.c)
build/sanitized/unit: $(call objects,sanitized,$(CAPTURE_TEST_SOURCES))

test-tools: build/host/make-encodings
test-tools bench-tools: build/host/make-capture build/workload

# OpenCSD makes several calls to itself for each instruction, and those are cheaper outside a shared library.
build/host/csroute: LIBS := $(subst -lopencsd_c_api -lopencsd,-l:libopencsd_c_api.a -l:libopencsd.a -lstdc++,$(LIBS))

.PHONY: encodings
encodings: build/host/csroute build/host/make-encodings build/workload
	$(Q)tests/captures/judge-encodings build/host/csroute $(or $(FIRST),1) $(or $(COUNT),100000)

# The same with Debian 13's OpenCSD, which needs that release's C and C++ libraries to run.
OPENCSD_13 := $(CURDIR)/build/opencsd-13/root/usr
OPENCSD_USERS := $(wildcard harness/decode/*.c harness/decode/*/*.c)
$(eval $(call flavour,opencsd-13,$(CC),$(SANITIZE) -isystem $(OPENCSD_13)/include,build/packages/host build/opencsd-13/root))

build/opencsd-13/root:
	$(Q)mkdir -p $(@D)
	$(Q)folder=$$($(FETCH) opencsd-13) && ln -sfn "$$folder" $@

build/opencsd-13/csroute: $(call objects,sanitized,$(CLI_SOURCES))
build/opencsd-13/unit: $(call objects,sanitized,$(wildcard tests/unit/*.c) $(CAPTURE_TEST_SOURCES))
build/opencsd-13/csroute build/opencsd-13/unit: $(call objects,opencsd-13,$(OPENCSD_USERS)) \
		$(call objects,sanitized,$(filter-out $(OPENCSD_USERS),$(LIBRARY_SOURCES)))
	$(call say,LD,$@)
	$(Q)libraries=$$(echo $(OPENCSD_13)/lib/*-linux-*) && $(CC) $(SANITIZE) $^ -L$$libraries $(LIBS) -o $@ \
		-Wl,--allow-shlib-undefined,--disable-new-dtags,-rpath,$$libraries,--dynamic-linker,$$(echo $$libraries/ld-linux*)

test-slow: build/opencsd-13/csroute build/opencsd-13/unit
