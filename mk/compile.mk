# How a C or assembly file becomes an object. The course's handout has this file too.

# A newer compiler finds new things to warn of, and that must not stop a user's build.
WERROR ?= $(if $(filter test lint,$(MAKECMDGOALS)),1)
FATAL_WARNINGS := $(if $(filter-out 0,$(WERROR)),-Werror)

WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes $(FATAL_WARNINGS)
KERNEL_CFLAGS := -std=c11 -O2 -g -ffile-prefix-map="$(CURDIR)"=. $(MACHINE_FLAGS) $(WARNINGS) \
    -I. -Iinclude
# From 2.16.03 on, "all" includes every address that the linker fills in. Older ones lack "reloc".
NASM_FLAGS := -f elf32 -w+all -w-unknown-warning -w-reloc $(FATAL_WARNINGS)

sources = $(sort $(wildcard $(foreach ext,c asm,$(addsuffix /*.$(ext),$1) $(addsuffix /*/*.$(ext),$1))))
objects = $(patsubst %,$(BUILD)/obj/%.o,$(basename $(call sources,$1)))

# No object that is newer than this stamp had a warning. Compiling without -Werror removes it,
# so the next build with -Werror compiles everything again. The other way round, nothing is redone.
NO_WARNINGS := $(BUILD)/stamps/no-warnings
OBJECT_STAMPS := $(BUILD)/stamps/compiler $(if $(FATAL_WARNINGS),$(NO_WARNINGS))
before_compiling = @mkdir -p $(@D) $(if $(FATAL_WARNINGS),,&& rm -f $(NO_WARNINGS))

$(BUILD)/obj/%.o: %.c $(OBJECT_STAMPS)
	$(before_compiling)
	@$(CROSS_COMPILE)gcc $(KERNEL_CFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/obj/%.o: %.asm $(OBJECT_STAMPS)
	$(before_compiling)
	@nasm $(NASM_FLAGS) $< -o $@

$(BUILD)/stamps/compiler: FORCE
	$(call need,build)
	$(call claim,obj/)
	$(call remember,$(CROSS_COMPILE) $(filter-out -Werror,$(KERNEL_CFLAGS) $(NASM_FLAGS)))

$(NO_WARNINGS): | $(BUILD)/stamps/compiler
	@touch $@
