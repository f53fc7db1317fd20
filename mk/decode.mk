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
