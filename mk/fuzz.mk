# libFuzzer on each parser. What a run learns stays in $(FUZZ)/NAME-corpus for the next, and an
# input that fails is saved beside it; give that file to the fuzzer to see the failure again.

FUZZ_SECONDS ?= 600
FUZZ := $(BUILD)/fuzz
FUZZ_NAMES := acpi bmp multiboot options usb
FUZZ_GOALS := $(FUZZ_NAMES:%=fuzz-%)
FUZZ_CFLAGS := -std=c11 -O1 -g -Wall -Wextra $(FATAL_WARNINGS) -Itests/unit/fakes -I. -Iinclude \
    -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all
FUZZ_HEADERS := $(wildcard boot/*.h drivers/*.h drivers/*/*.h kernel/*/*.h include/*/*.h \
    tests/unit/fakes/*/*.h)

.PHONY: fuzz $(FUZZ_GOALS)

fuzz: $(FUZZ_GOALS) ## fuzz each parser for FUZZ_SECONDS=600 (just one: fuzz-bmp)

for_fuzz_tests: $(FUZZ_NAMES:%=$(FUZZ)/fuzz_%)

$(FUZZ_GOALS): fuzz-%: $(FUZZ)/fuzz_%
	@echo "fuzz $* for $(FUZZ_SECONDS) s"
	@$(PYTHON) -m tests.fuzz.corpus $* $(FUZZ)/$*-corpus
	@$< -max_total_time=$(FUZZ_SECONDS) -timeout=25 -verbosity=0 -print_funcs=0 \
	    -print_final_stats=1 $(FUZZ_LIMIT) -artifact_prefix=$(FUZZ)/$*- $(FUZZ)/$*-corpus

# Just past the longest command line that is parsed.
fuzz-options: FUZZ_LIMIT := -max_len=1100

$(FUZZ)/fuzz_acpi: drivers/acpi.c
$(FUZZ)/fuzz_bmp: $(wildcard kernel/sprite/bmp*.c kernel/sprite/quantize*.c) kernel/lib/format.c
$(FUZZ)/fuzz_multiboot: boot/multiboot.c drivers/framebuffer.c kernel/cpu/page_tables.c
$(FUZZ)/fuzz_options: kernel/pacing/pace_plan.c kernel/run/options.c kernel/run/option_words.c kernel/lib/format.c \
    kernel/lib/utf8.c
$(FUZZ)/fuzz_usb: drivers/usb/descriptors.c drivers/usb/hid.c

$(FUZZ)/fuzz_%: tests/fuzz/fuzz_%.c $(FUZZ_HEADERS) $(BUILD)/stamps/fuzz-compiler
	@echo "link $@"
	@mkdir -p $(@D)
	@clang $(FUZZ_CFLAGS) -o $@ $(filter %.c,$^) -lm

$(BUILD)/stamps/fuzz-compiler: FORCE
	$(call need,fuzz)
	$(call claim,fuzz/)
	$(call remember,$(FUZZ_CFLAGS))
