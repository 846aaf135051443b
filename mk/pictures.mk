# The manual's screenshots.

.PHONY: pictures

pictures: $(ELF) ## take the screenshots in docs/images/ again
	$(call need,run pictures)
	@$(PYTHON) -m tools.emulators.screenshots $(ELF) docs/images
	@$(PYTHON) -m tests.doctor.kernels docs/images/doctor.svg
