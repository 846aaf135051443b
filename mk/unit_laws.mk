# The generated tests of the laws of time (tests/laws). For the simulated PC the kernel is built so
# that each basic block takes simulated time. It has no address sanitizer, which is too slow here.

LAWS := $(BUILD)/laws
LAWS_CFLAGS := -std=c11 -O2 -g $(WARNINGS) -Itests/unit/fakes -I. -Iinclude
LAWS_KERNEL = $(patsubst %.c,$(LAWS)/obj/%.o,$(HOST_SOURCES))
LAWS_WORLD := $(patsubst %,$(LAWS)/obj/tests/%.o,unit/pc unit/pc_chips laws/generated_pc)

.PHONY: fuzz-time

for_laws_tests: $(LAWS)/time $(LAWS)/selftest
fuzz: fuzz-time

# The seeds are new in each run, and each core takes an equal part of them.
FUZZ_SEEDS ?= 20000
fuzz-time: $(LAWS)/time $(LAWS)/selftest $(ELF) $(LIBRARY) ## test the laws of time on FUZZ_SEEDS=20000 new seeds
	@cores=$$(getconf _NPROCESSORS_ONLN); each=$$((($(FUZZ_SEEDS) + cores - 1) / cores)); \
	    first=$$(($$(date +%s) % 10000000 * 100000)); echo "simulate from seed $$first"; \
	    seq $$first $$each $$((first + $(FUZZ_SEEDS) - 1)) | xargs -P $$cores -I FIRST $< FIRST $$each && \
	    $(LAWS)/selftest $$first $$(($(FUZZ_SEEDS) / 20))
	@seed=$$(($$(date +%s) % 900000)); echo "run in QEMU with TIMER18_QEMU_SEED=$$seed"; \
	    TIMER18_QEMU_SEED=$$seed $(PYTHON) -m pytest -q -n auto tests/laws -k qemu

$(LAWS)/time: $(LAWS)/obj/tests/laws/program.o \
        $(LAWS)/obj/tests/laws/on_simulated_pc.o $(LAWS_WORLD) $(LAWS)/libkernel.a
	@gcc -Wl,--allow-multiple-definition,--wrap=deadline_from -o $@ $^ -lcmocka -lm

$(LAWS)/selftest: $(LAWS)/obj/tests/laws/selftest.o $(LAWS_WORLD) $(LAWS)/libkernel.a
	@gcc -Wl,--allow-multiple-definition -o $@ $^ -lcmocka -lm

$(LAWS)/libkernel.a: $(LAWS_KERNEL)
	@rm -f $@
	@ar rcs $@ $^

$(LAWS)/obj/%.o: %.c $(BUILD)/stamps/laws-compiler
	@mkdir -p $(@D)
	@gcc $(LAWS_CFLAGS) $(if $(filter tests/%,$<),,-fsanitize-coverage=trace-pc) -MMD -MP -c $< -o $@

$(BUILD)/stamps/laws-compiler: FORCE
	$(call need,laws_tests)
	$(call claim,laws/)
	$(call remember,$(LAWS_CFLAGS))

-include $(wildcard $(LAWS)/obj/*/*.d $(LAWS)/obj/*/*/*.d)
