# What the checkout's Makefile and the SDK's both start with: the variables that users set, the
# compiler and its flags, and the targets that build nothing. It suits GNU make 3.81, as on macOS.

# $(call home,PATH) expands a leading ~/, which sh, zsh and quotes all leave as it is.
home = $(subst <start>,,$(subst <start>~/,$(HOME)/,<start>$1))

BUILD ?= build
override BUILD := $(call home,$(BUILD))
ifneq ($(words $(BUILD)),1)
$(error BUILD="$(BUILD)" must be one path with no blanks, because make cannot handle them)
endif
ELF := $(BUILD)/timer18.elf

# What users type reaches a recipe only through the environment, so it is never run as a command.
# All are listed here, since from make 4.4 on even $(shell) would expand one that is exported.
unexport OPTIONS SPRITE APP APP_FLAGS LIBC EXACT HARDWARE N FILE PORT PARTS QUICK
export TIMER18_OPTIONS := $(value OPTIONS)
export TIMER18_SPRITE := $(call home,$(value SPRITE))
export TIMER18_APP := $(call home,$(value APP))
export TIMER18_APP_FLAGS := $(value APP_FLAGS)
export TIMER18_LIBC := $(value LIBC)

# Fedora and Arch package no compiler for 32-bit x86 alone, but their own gcc takes -m32.
ifeq ($(origin CROSS_COMPILE),undefined)
CROSS_COMPILE := $(shell \
    if [ -e toolchain/bin/i686-elf-gcc ]; then echo toolchain/bin/i686-elf-; \
    elif command -v i686-elf-gcc >/dev/null; then echo i686-elf-; \
    elif command -v i686-linux-gnu-gcc >/dev/null || command -v apt-get >/dev/null; \
        then echo i686-linux-gnu-; \
    elif [ "$$(uname -sm)" != "Linux x86_64" ]; then echo i686-elf-; fi)
endif
override CROSS_COMPILE := $(call home,$(CROSS_COMPILE))
export BUILD CROSS_COMPILE
# GCC names the folder by $PWD, which may be a symbolic link that -ffile-prefix-map would miss.
export PWD := $(CURDIR)

# Plain 486 code, with none of the extras that a compiler for Linux adds by default.
MACHINE_FLAGS := -m32 -march=i486 -mtune=generic -mpreferred-stack-boundary=2 -ffreestanding \
    -fno-pie -fno-stack-protector -fcf-protection=none -fno-asynchronous-unwind-tables
# i686-elf-gcc makes uint32_t a long, and Debian's compiler an int. With this, %u suits both.
MACHINE_FLAGS += -U__INT32_TYPE__ -D__INT32_TYPE__=int -U__UINT32_TYPE__ -D__UINT32_TYPE__=unsigned
KERNEL_LDFLAGS := -m32 -nostdlib -static -no-pie -Wl,--build-id=none,-z,noexecstack -T linker.ld

PYTHON := sh tools/make/python.sh

# $(call need,GROUP ...) stops and names the package if a tool is missing: see tools/setup/packages.txt.
need = @bash tools/setup/packages.sh check $1

# A recipe writes to $(BUILD) in one of two ways: see tools/make/build-folder.sh. Both stop rather
# than overwrite a user's file, and both tell `make clean` what to remove.
#   $(call claim,FOLDER/)         creates a folder for make alone, where recipes write freely
#   $(call writing,NAME) COMMAND  runs a command that writes one other file, or a whole FOLDER/ anew
# $(call claim,FILE) only checks. Without it, make could take a user's file for a finished target.
claim = @bash tools/make/build-folder.sh claim $(foreach name,$1,'$(name)')
writing = @bash tools/make/build-folder.sh write $1

# $(call remember,TEXT) rewrites a file of $(BUILD)/stamps only when TEXT differs, so that what
# depends on it is rebuilt exactly when a variable changes. TEXT is in shell syntax.
remember = $(call claim) && { printf '%s\n' $1 | cmp -s - $@ || printf '%s\n' $1 >$@; }

.PHONY: all clean help setup FORCE
.DELETE_ON_ERROR:
# This turns off make's built-in rules. None is used, and trying them takes most of make's time.
.SUFFIXES:

all: $(ELF) ## build build/timer18.elf

setup: ## install what the goals after it need (alone: run and iso)
	@bash tools/setup/packages.sh install $(or $(filter-out setup,$(MAKECMDGOALS)),run iso)

# The goals after `setup` or `clean` must wait for it, even under make -j.
ifneq ($(filter setup clean,$(MAKECMDGOALS)),)
.NOTPARALLEL:
endif

clean: ## remove what was built, and nothing else
	@bash tools/make/build-folder.sh clean

help:: ## list the targets and variables
	@sed -n 's/^\([a-z0-9-]*\):.*## \(.*\)/\1|\2/p' Makefile mk/*.mk | sort | \
	    awk -F'|' '{ printf "  make %-12s %s\n", $$1, $$2 }'
	@echo
	@echo '  OPTIONS="delay=17"     boot options (docs/reference.md)'
	@echo '  SPRITE=cat.png         a picture to boot with (docs/sprites.md)'
	@echo '  APP=game.c, APP=folder your own program (docs/sdk.md)'
	@echo '  APP_FLAGS="-O0"        more compiler flags for it (docs/sdk.md)'
	@echo '  LIBC=newlib            a whole C library for it (docs/sdk.md)'
	@echo '  EXACT=5                exact emulated time in QEMU (docs/running.md)'
	@echo '  HARDWARE="-cpu 486"    more QEMU arguments (docs/running.md)'
	@echo '  BUILD=dir              where to build, in place of build/'
	@echo '  CROSS_COMPILE=prefix   the compiler, such as i686-elf-'
