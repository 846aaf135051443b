# The parts of the site's workbench that are slow to build, and are therefore kept between builds.

COMPILERS := $(BUILD)/compilers
RECIPE := tools/web/compilers

$(COMPILERS)/downloaded:
	$(call need,web)
	$(call claim,compilers/)
	@bash $(RECIPE)/build.sh sources $(@D)
	@touch $@

$(COMPILERS)/tcc.wasm: $(addprefix $(RECIPE)/,tcc.patch array_checks.h asm_rules.h c_rules.h wasi.h)
$(COMPILERS)/tcc.wasm $(COMPILERS)/nasm.wasm: $(RECIPE)/build.sh $(COMPILERS)/downloaded
	$(call need,web)
	@bash $(RECIPE)/build.sh $(basename $(@F)) $(@D)

# The functions that TCC's code calls. They are weak, because libgcc defines some of them too.
$(COMPILERS)/runtime.o: $(COMPILERS)/tcc.wasm $(RECIPE)/runtime.asm $(RECIPE)/merge.ld
	@$(CROSS_COMPILE)gcc $(MACHINE_FLAGS) -O1 -w -c $(@D)/libtcc1.c -o $(@D)/libtcc1.o
	@nasm -f elf32 $(RECIPE)/runtime.asm -o $(@D)/helpers.o
	@$(CROSS_COMPILE)gcc -m32 -nostdlib -r -Wl,-z,noexecstack -T $(RECIPE)/merge.ld -o $@ \
	    $(@D)/libtcc1.o $(@D)/helpers.o
	@$(CROSS_COMPILE)objcopy --weaken $@

$(COMPILERS)/v86-stepped.wasm: tools/web/stepped_v86.py $(BUILD)/npm/installed | $(COMPILERS)/downloaded
	$(call need,web)
	@$(PYTHON) -m tools.web.stepped_v86 $(BUILD)/npm/node_modules/v86/build/v86.wasm $@

web: $(addprefix $(COMPILERS)/,tcc.wasm nasm.wasm runtime.o v86-stepped.wasm) lab-parts
