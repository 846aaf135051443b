# A user's program (APP=), linked with the kernel's library. The SDK has this file too.

LIBRARY := $(or $(SDK_LIBRARY),$(BUILD)/libtimer18.a)

# A function with large arrays touches each page of them in turn, so it cannot step over the
# guard page below the stack.
APP_CFLAGS := -std=gnu11 -O2 -g $(MACHINE_FLAGS) -fstack-clash-protection -Wall -Wextra

include mk/newlib.mk

ifeq ($(TIMER18_LIBC),)
# The limits.h of a compiler for Linux goes on to glibc's, unless this macro says that it has.
LIBC_CFLAGS := -D_LIBC_LIMITS_H_ -isystem include/libc
LIBC_FILES :=
LIBC_LDFLAGS :=
else ifeq ($(TIMER18_LIBC),newlib)
LIBC_CFLAGS := $(NEWLIB_CFLAGS)
LIBC_FILES := $(NEWLIB_FILES)
LIBC_LDFLAGS := -Wl,--wrap=app_main,--wrap=_calloc_r
else ifneq ($(TIMER18_APP),)
$(error LIBC=$(TIMER18_LIBC): the only choice is LIBC=newlib)
endif

ifneq ($(TIMER18_APP),)
$(ELF): $(BUILD)/obj/app/app.o $(LIBRARY) $(LIBC_FILES) linker.ld $(BUILD)/stamps/objects
	@echo "link $@"
	$(call writing,$(@F)) $(CROSS_COMPILE)gcc $(KERNEL_LDFLAGS) -o $@ $< \
	    $(LIBRARY) $(LIBC_FILES) $(LIBC_LDFLAGS) -lgcc

$(BUILD)/stamps/objects: FORCE
	$(call claim,timer18.elf)
	$(call remember,$(CROSS_COMPILE) $(LIBRARY) $(LIBC_FILES))

# Make cannot track a path with blanks, so the script itself finds what has changed.
$(BUILD)/obj/app/app.o: $(LIBC_FILES) FORCE
	$(call need,app)
	$(call claim,obj/)
	@bash tools/make/compile-app.sh "$$TIMER18_APP" $@ $(APP_CFLAGS) $(LIBC_CFLAGS)
endif
