# The course as an archive for students. It has the SDK's files, for the lessons' experiments, and
# neither the big kernel's source nor any solution's.

.PHONY: handout

HANDOUT := $(BUILD)/timer18-course-$(VERSION).tar.gz
HANDOUT_SDK_FILES = $(filter-out Makefile=% README.md=% game.c=%,$(SDK_FILES))

# Linked here, because with APP= the usual timer18.elf is a user's program.
$(BUILD)/handout/demo.elf: $(KERNEL_OBJECTS) $(DEMO_OBJECTS) linker.ld
	$(call claim,handout/)
	@mkdir -p $(@D)
	@$(CROSS_COMPILE)gcc $(KERNEL_LDFLAGS) -o $@ $(KERNEL_OBJECTS) $(DEMO_OBJECTS)

handout: lab-parts $(LIBRARY) $(BUILD)/handout/demo.elf ## write the course's archive, with no solutions (some labs: LABS=idt,pit)
	$(call need,handout)
	$(call writing,$(notdir $(HANDOUT))) $(PYTHON) -m tools.lab.handout $(HANDOUT) \
	    lib/demo.elf=$(BUILD)/handout/demo.elf $(HANDOUT_SDK_FILES)
	@echo "Wrote $(HANDOUT)"
