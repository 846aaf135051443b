# The kernel as the library that users' programs are linked with.

PUBLIC_HEADERS := include/timer18.h $(sort $(wildcard include/timer18/*.h)) \
    kernel/run/libc_support.h

# GCC may call these in any program. They are weak, so that a program can bring its own.
COMPILER_HELPERS := memcpy memmove memset memcmp strlen \
    __udivmoddi4 __divmoddi4 __udivdi3 __umoddi3 __divdi3 __moddi3

# The entry point, and every function that the public headers declare.
$(BUILD)/obj/lib/public.txt: $(PUBLIC_HEADERS) mk/library.mk $(BUILD)/stamps/compiler \
        $(BUILD)/stamps/library
	@mkdir -p $(@D)
	@$(CROSS_COMPILE)gcc -E -P -ffreestanding -Iinclude '-D__attribute__(x)=' \
	    $(PUBLIC_HEADERS) >$@.i
	@{ grep -oE '[A-Za-z0-9_]+\(' $@.i | tr -d '('; printf '%s\n' _start $(COMPILER_HELPERS); } | \
	    sort -u >$@

$(BUILD)/stamps/library: FORCE
	$(call claim,libtimer18.a)
	$(call remember,$(KERNEL_OBJECTS))

# The whole kernel as one object. Its other names become local to it, so that a program is free to
# have a `tick` or an `options` of its own.
$(LIBRARY): $(KERNEL_OBJECTS) $(BUILD)/obj/lib/public.txt
	@$(CROSS_COMPILE)ld -m elf_i386 -r -z noexecstack -o $(BUILD)/obj/lib/timer18.o $(KERNEL_OBJECTS)
	@$(CROSS_COMPILE)objcopy --keep-global-symbols=$(BUILD)/obj/lib/public.txt \
	    $(COMPILER_HELPERS:%=--weaken-symbol=%) $(BUILD)/obj/lib/timer18.o
	@rm -f $@
	$(call writing,$(@F)) $(CROSS_COMPILE)ar rcsD $@ $(BUILD)/obj/lib/timer18.o

for_boot_tests: $(LIBRARY)
for_newlib_tests: $(NEWLIB_FILES)
