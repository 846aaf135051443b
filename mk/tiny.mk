# The tiny kernel, labs/tiny/, which mk/lab.mk compiles. It shares no code with the big one.

.PHONY: tiny tiny-run tiny-debug

TINY := $(BUILD)/tiny.elf
TINY_OBJECTS := $(filter $(BUILD)/obj/labs/tiny/%,$(LAB_OBJECTS))
TINY_LDFLAGS := -m32 -nostdlib -static -no-pie -Wl,--build-id=none,-z,noexecstack \
    -T labs/tiny/linker.ld

# libgcc divides 64-bit numbers.
$(TINY): $(TINY_OBJECTS) labs/tiny/linker.ld
	@echo "link $@"
	$(call writing,$(@F)) $(CROSS_COMPILE)gcc $(TINY_LDFLAGS) -o $@ $(TINY_OBJECTS) -lgcc

RUN_TINY = $(PYTHON) -m tools.emulators.run $(TINY) --exact="$$TIMER18_EXACT" --hardware="$$TIMER18_HARDWARE"

tiny: $(TINY) ## build build/tiny.elf, the small kernel to read first

tiny-run: $(TINY) ## boot the tiny kernel in QEMU
	$(call need,run)
	$(call writing,screenshot.png) $(RUN_TINY) --seconds=3

tiny-debug: $(TINY) ## boot the tiny kernel stopped at its entry, with gdb attached
	$(call need,debug)
	$(call writing,report.txt) $(RUN_TINY) --debug

for_lab_tests: $(TINY)
