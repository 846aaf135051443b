# The manual's screenshots.

.PHONY: pictures

pictures: $(ELF) ## take the screenshots in docs/images/ again
	$(call need,run)
	@$(PYTHON) -m tools.emulators.screenshots $(ELF) docs/images
