# The timer18 course: the labs, the tiny kernel, and the lessons' experiments.
# `make help` lists the targets, and docs/labs.md is the manual.

SDK_LIBRARY := lib/libtimer18.a

include mk/common.mk mk/compile.mk mk/app.mk mk/iso.mk mk/run.mk mk/lab.mk mk/tiny.mk

# A file that would give an answer away is here only as an object.
$(patsubst %,$(BUILD)/obj/%,$(SHIPPED_OBJECTS)): $(BUILD)/obj/%: % $(OBJECT_STAMPS)
	@mkdir -p $(@D)
	@cp $< $@

# With APP=, mk/app.mk links the program in place of the demo.
ifeq ($(TIMER18_APP),)
$(ELF): lib/demo.elf $(BUILD)/stamps/objects
	$(call writing,$(@F)) cp $< $@

$(BUILD)/stamps/objects: FORCE
	$(call claim,timer18.elf)
	$(call remember,lib/demo.elf)
endif
