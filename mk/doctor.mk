# The doctor, which examines the timer interrupt of any kernel. See docs/doctor.md.

.PHONY: doctor

# Like OPTIONS, these reach the recipe only as text in the environment.
unexport KERNEL HZ
export TIMER18_KERNEL := $(call home,$(value KERNEL))
export TIMER18_HZ := $(value HZ)

# The old result goes first. If a later step fails, it would seem to be about this kernel.
doctor: ## find out why the timer interrupt of KERNEL=file does not work (HZ=100 checks its rate)
	$(call writing,doctor.json) rm -f $(BUILD)/doctor.json
	$(call need,doctor)
	$(call writing,doctor.json) bash tools/make/build-folder.sh write timeline.svg \
	    $(PYTHON) -m tools.doctor $(BUILD) --kernel="$$TIMER18_KERNEL" --hz="$$TIMER18_HZ" \
	    --hardware="$$TIMER18_HARDWARE"

help::
	@echo '  KERNEL=my.elf HZ=100   the kernel for make doctor, and its rate (docs/doctor.md)'
