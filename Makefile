# Builds the kernel. The other targets are in mk/; `make help` lists them all.

include mk/common.mk mk/compile.mk

KERNEL_OBJECTS := $(call objects,boot drivers kernel)
DEMO_OBJECTS := $(call objects,demo)

include $(filter-out mk/common.mk mk/compile.mk mk/newlib.mk,$(sort $(wildcard mk/*.mk)))

# With APP=, mk/app.mk links the program in place of the demo.
ifeq ($(TIMER18_APP),)
$(ELF): $(KERNEL_OBJECTS) $(DEMO_OBJECTS) linker.ld $(BUILD)/stamps/objects
	@echo "link $@"
	$(call writing,$(@F)) $(CROSS_COMPILE)gcc $(KERNEL_LDFLAGS) -o $@ $(KERNEL_OBJECTS) $(DEMO_OBJECTS)

$(BUILD)/stamps/objects: FORCE
	$(call claim,timer18.elf)
	$(call remember,$(KERNEL_OBJECTS) $(DEMO_OBJECTS))
endif

$(BUILD)/obj/demo/art/art.o: demo/art/sprite.bmp demo/art/backdrop.bmp

-include $(KERNEL_OBJECTS:.o=.d) $(DEMO_OBJECTS:.o=.d)

.PHONY: toolchain
toolchain: ## build an i686-elf GCC into toolchain/, which later builds then use
	$(call need,toolchain)
	bash tools/make/build-toolchain.sh toolchain

help::
	@echo '  PORT=8018              the port of make serve (docs/web.md)'
	@echo '  WERROR=1               stop at a warning, as make test does'
