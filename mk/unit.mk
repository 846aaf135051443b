# Unit tests: the kernel's own sources, built for the host with sanitizers. tests/unit/fakes comes
# first on the include path, so its drivers/x86.h takes the place of the real one.

HOST := $(BUILD)/host
HOST_INCLUDES := -Itests/unit/fakes -I. -Iinclude
SANITIZERS := -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all
HOST_CFLAGS := -std=c11 -Og -g1 $(SANITIZERS) $(WARNINGS) $(HOST_INCLUDES)

# Left out: what needs a real x86 in protected mode, or would replace the host's C library.
TARGET_ONLY := drivers/cpu.c drivers/reset.c kernel/main.c kernel/cpu/descriptors.c \
    kernel/cpu/double_fault.c kernel/cpu/paging.c kernel/lib/divide.c kernel/lib/memory.c \
    kernel/run/panic.c
HOST_SOURCES := $(filter-out $(TARGET_ONLY) %.asm,$(call sources,boot drivers kernel)) \
    demo/motion.c $(filter %.c,$(call sources,tests/unit/fakes))
HOST_OBJECTS := $(HOST_SOURCES:%.c=$(HOST)/obj/%.o)
UNIT_SOURCES := $(wildcard tests/unit/test_*.c) tests/unit/bmp_dump.c
UNIT_PROGRAMS := $(UNIT_SOURCES:tests/unit/%.c=$(HOST)/%)

for_unit_tests: $(UNIT_PROGRAMS)
for_bmp_tests: $(HOST)/bmp_dump

# The tests named test_pc_* boot the kernel's timekeeping on a simulated PC.
$(filter $(HOST)/test_pc_%,$(UNIT_PROGRAMS)): $(HOST)/obj/tests/unit/pc.o \
    $(HOST)/obj/tests/unit/pc_chips.o

# test_usb drives simulated controllers and devices.
$(HOST)/test_usb: $(patsubst %.c,$(HOST)/obj/%.o,$(wildcard tests/unit/usb_*.c))

# A function that a test defines itself wins over the library's.
$(UNIT_PROGRAMS): $(HOST)/%: $(HOST)/obj/tests/unit/%.o $(HOST)/libkernel.a
	@gcc $(SANITIZERS) -Wl,--allow-multiple-definition -o $@ $(filter %.o,$^) \
	    $(HOST)/libkernel.a -lcmocka -lm

$(HOST)/libkernel.a: $(HOST_OBJECTS)
	@echo "archive $@"
	@rm -f $@
	@ar rcs $@ $^

$(HOST)/obj/%.o: %.c $(BUILD)/stamps/host-compiler
	@mkdir -p $(@D)
	@gcc $(HOST_CFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/stamps/host-compiler: FORCE
	$(call need,unit_tests)
	$(call claim,host/)
	$(call remember,$(HOST_CFLAGS))

-include $(HOST_OBJECTS:.o=.d) $(wildcard $(HOST)/obj/tests/unit/*.d)
