# The self-test with no window, for people who test emulators and hypervisors.

.PHONY: check

ifneq ($(TIMER18_APP),)
check:
	$(error make check takes no APP=: the self-test is a screen of the demo, and your program replaces the demo. To try your program, use make run)
else
check: $(ELF) ## run the self-test in QEMU, print a table and write build/check.json
	$(call need,check)
	$(call writing,check.json) $(PYTHON) -m tools.emulators.check $(ELF) $(BUILD)/check.json \
	    --options="$$TIMER18_OPTIONS" --exact="$$TIMER18_EXACT" --hardware="$$TIMER18_HARDWARE"
endif
