# SPDX-License-Identifier: GPL-2.0-or-later
# The report's style sheet, the man pages, and the outside programs that judge our output.
.PHONY: man

$(foreach flavour,host sanitized arm64,$(call objects,$(flavour),results/html.c)): results/report.css

PACKAGES_man := scdoc
PACKAGES_readers := perl libxml2-utils python3-jsonschema python3-junitparser lava-common groff-base
PACKAGES_slow-readers := chromium fonts-dejavu-core rsync
# LAVA itself is only unpacked.
PACKAGES_lava := postgresql curl iproute2

man: $(patsubst docs/man/%.scd,build/man/%,$(wildcard docs/man/*.scd))

build/man/%.1: docs/man/%.1.scd build/host/% scripts/man-page | build/packages/man
	$(call say,MAN,$@)
	$(Q)mkdir -p $(@D)
	$(Q)scripts/man-page $< build/host/$* >$@

test-tools: build/packages/readers man
test-slow: build/packages/slow-readers

build/host/many-results: $(call objects,host,$(LIBRARY_SOURCES) tests/bench/many_results.c)
	$(call say,LD,$@)
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBS) -o $@

bench-tools: build/host/many-results

build/fuzz/library.a: $(call objects,fuzz,$(wildcard results/*.c))
fuzz-seeds: build/fuzz/seeds/console_log/pieces
build/fuzz/seeds/console_log/pieces: fixtures/saved-runs/console-1.log
	$(Q)mkdir -p $(@D) && tail -n 40 $< >$(@D)/log
	$(Q)printf '000%s\377' '{"planned_tests":["a","b"]}' >$@
	$(Q)printf '010["b"]\377020[{"name":"a","verdict":"fail"},"a/f"]\377030a/f\0x\37700\6{"finished":2}' >>$@

build/lava: tests/lava/unpack | build/packages/readers build/packages/lava
	$(Q)rm -rf $@ $@.new && $< $@

test-slow: build/lava
