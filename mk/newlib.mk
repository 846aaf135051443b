# LIBC=newlib: a whole C library for a program, built once. mk/app.mk includes this file.

NEWLIB := $(BUILD)/newlib
# A compiler for Linux says so in these macros, and newlib would believe it.
NOT_LINUX := $(addprefix -U,linux __linux __linux__ __gnu_linux__ unix __unix __unix__ _FORTIFY_SOURCE)
NEWLIB_CFLAGS := -fhosted $(NOT_LINUX) -isystem $(NEWLIB)/include
NEWLIB_GLUE := $(patsubst sdk/newlib/%.c,$(NEWLIB)/%.o,$(sort $(wildcard sdk/newlib/*.c)))
NEWLIB_FILES := $(NEWLIB_GLUE) $(NEWLIB)/libm.a $(NEWLIB)/libc.a

$(BUILD)/stamps/newlib: FORCE
	$(call need,newlib)
	$(call claim,newlib/)
	$(call remember,$(CROSS_COMPILE) $(MACHINE_FLAGS) "$$NEWLIB_SOURCE")

$(NEWLIB)/libc.a: $(BUILD)/stamps/newlib
	@echo "build newlib, once (about a minute)"
	@bash tools/make/build-newlib.sh $(NEWLIB) $(MACHINE_FLAGS) $(NOT_LINUX)

$(NEWLIB)/libm.a: $(NEWLIB)/libc.a ;

$(NEWLIB_GLUE): $(NEWLIB)/%.o: sdk/newlib/%.c kernel/run/libc_support.h $(NEWLIB)/libc.a
	@$(CROSS_COMPILE)gcc $(APP_CFLAGS) -Wno-unused-parameter $(FATAL_WARNINGS) $(NEWLIB_CFLAGS) \
	    -nostdinc -iwithprefix include -iwithprefix include-fixed -I. -Iinclude -c $< -o $@
