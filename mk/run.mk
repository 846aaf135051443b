# Running the kernel in QEMU. The SDK has this file too.

.PHONY: run debug

# Like OPTIONS, these reach a recipe only as text in the environment. See docs/running.md.
export TIMER18_EXACT := $(value EXACT)
export TIMER18_HARDWARE := $(value HARDWARE)

# The user's picture as a BMP that the kernel can read; empty without SPRITE=.
SPRITE_BMP := $(if $(TIMER18_SPRITE),$(BUILD)/sprite.bmp)

$(BUILD)/sprite.bmp: $(BUILD)/stamps/sprite $(wildcard tools/sprite.py tools/pictures/*.* kernel/sprite/bmp*)
	$(call need,sprite)
	$(call writing,$(@F)) $(PYTHON) -m tools.sprite -- "$$TIMER18_SPRITE" $@
	@touch $@

# Make cannot track a path with blanks, so a checksum tells whether the picture has changed.
$(BUILD)/stamps/sprite: FORCE
	$(call claim,sprite.bmp)
	$(call remember,"$$([ -f "$$TIMER18_SPRITE" ] && cksum <"$$TIMER18_SPRITE")")

RUN = $(PYTHON) -m tools.emulators.run $(ELF) --options="$$TIMER18_OPTIONS" $(SPRITE_BMP:%=--sprite %) \
    --exact="$$TIMER18_EXACT" --hardware="$$TIMER18_HARDWARE"

run: $(ELF) $(SPRITE_BMP) ## boot it in QEMU (no display: the report and a screenshot; EXACT=5: exact time)
	$(call need,run)
	$(call writing,screenshot.png) $(RUN)

debug: $(ELF) $(SPRITE_BMP) ## boot it stopped at its entry, with gdb attached, on exact time
	$(call need,debug)
	$(call writing,report.txt) $(RUN) --debug
