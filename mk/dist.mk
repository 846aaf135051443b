# A release: the ISO, the floppy, the kernel, the SDK, and their checksums.

.PHONY: dist sdk

VERSION := $(shell sed -n 's/^.define TIMER18_VERSION "\(.*\)"/\1/p' kernel/run/settings.h)
DIST := $(BUILD)/dist
SDK_NAME := timer18-sdk-$(VERSION)
SDK_ARCHIVE := $(BUILD)/$(SDK_NAME).tar.gz

# The SDK has the checkout's own rules and tools, at the same paths. NAME=FILE renames a file.
SDK_FILES := Makefile=sdk/Makefile README.md=sdk/README.md game.c=sdk/game.c \
    lib/libtimer18.a=$(LIBRARY) \
    include examples linker.ld LICENSE boot/grub.cfg $(wildcard sdk/newlib/*.c) kernel/run/libc_support.h \
    $(addprefix mk/,common.mk app.mk iso.mk newlib.mk run.mk) \
    $(addprefix tools/,__init__.py make-floppy.sh make-iso.sh records.py sprite.py) \
    $(addprefix tools/make/,build-folder.sh build-newlib.sh compile-app.sh image.sh python.sh) \
    $(addprefix tools/emulators/,__init__.py headless.py qemu.py run.py) \
    $(wildcard tools/setup/*.* tools/pictures/*.* kernel/sprite/bmp*) \
    $(addprefix kernel/lib/,memory.h numbers.h) \
    $(addprefix docs/,api.md floppy.md real-pc.md reference.md running.md sdk.md sprites.md) \
    $(wildcard docs/keyboards.md)

$(SDK_ARCHIVE): $(LIBRARY) FORCE
	$(call need,sdk)
	$(call writing,$(@F)) $(PYTHON) -m tools.make.archive $@ $(SDK_FILES)

sdk: $(SDK_ARCHIVE) ## build only the SDK archive, for programs outside the checkout
	@echo "Wrote $<"

DIST_FILES := $(SDK_NAME).tar.gz timer18.elf timer18.img timer18.iso
SHA256SUM = $(if $(shell command -v sha256sum),sha256sum,shasum -a 256)

DIST_COPIES := $(addprefix $(DIST)/,$(DIST_FILES))

# By their goals, not their files: mk/iso.mk is read after this one.
$(DIST_COPIES): $(ELF) iso floppy $(SDK_ARCHIVE)
	@mkdir -p $(@D)
	$(call writing,dist/$(@F)) cp $(BUILD)/$(@F) $@

$(DIST)/SHA256SUMS: $(DIST_COPIES) FORCE
	$(call need,dist)
	$(call writing,dist/$(@F)) sh -c 'cd $(@D) && $(SHA256SUM) $(DIST_FILES) >$(@F)'

dist: $(DIST)/SHA256SUMS ## write both images, the ELF, the SDK and checksums to build/dist
	@printf 'Wrote %s\n' $(DIST_COPIES) $<
