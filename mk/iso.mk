# The images for real PCs: the ISO and the floppy. The SDK has this file too.

.PHONY: iso floppy

ISO := $(BUILD)/timer18.iso
FLOPPY := $(BUILD)/timer18.img

iso: $(ISO) ## build build/timer18.iso, for a CD or a USB stick (docs/real-pc.md)
floppy: $(FLOPPY) ## build build/timer18.img, a 1.44 MB floppy (docs/floppy.md)

# mk/run.mk is read after this file: SPRITE_BMP is set in time for a recipe, but not for this list.
IMAGE_PARTS := $(ELF) $(if $(TIMER18_SPRITE),$(BUILD)/sprite.bmp) boot/grub.cfg tools/make/image.sh

# The stamp comes first, so that bad options or a missing package stop make before it compiles.
$(ISO): $(BUILD)/stamps/iso $(IMAGE_PARTS) tools/make-iso.sh
$(FLOPPY): $(BUILD)/stamps/floppy $(IMAGE_PARTS) tools/make-floppy.sh
$(ISO) $(FLOPPY):
	@echo "pack $@"
	$(call writing,$(@F)) bash $(filter tools/make-%,$^) --options "$$TIMER18_OPTIONS" \
	    --program "$$TIMER18_APP" $(SPRITE_BMP:%=--sprite %) $(ELF) $@

$(BUILD)/stamps/iso: override IMAGE := timer18.iso
$(BUILD)/stamps/floppy: override IMAGE := timer18.img
$(BUILD)/stamps/iso $(BUILD)/stamps/floppy: FORCE
	@bash tools/make-$(@F).sh --options "$$TIMER18_OPTIONS" --check
	$(call claim,$(IMAGE))
	$(call remember,"options=$$TIMER18_OPTIONS" "sprite=$$TIMER18_SPRITE" "app=$$TIMER18_APP")
