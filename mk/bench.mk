# The benchmark. docs/measurements.md has the method and the results.

.PHONY: bench bench-docs

BENCH := $(BUILD)/bench
BENCH_OBJECTS := $(call objects,tools/bench/programs)
BENCH_KERNELS := $(patsubst %,$(BENCH)/%.elf,two_point lateness frame_cost slow_ports)

bench: export TIMER18_PARTS := $(value PARTS)

bench: $(ELF) $(BENCH_KERNELS) $(BENCH)/linux_lateness ## measure it beside Linux (some: PARTS="exact pacing"; a trial: QUICK=1)
	$(call need,bench)
	@$(PYTHON) -m tools.bench --parts="$$TIMER18_PARTS" $(if $(filter-out 0,$(value QUICK)),--quick)

bench-docs: ## put the results of make bench into docs/measurements.md
	$(call need,bench)
	@$(PYTHON) -m tools.bench --docs

# The drivers again, with port accesses as slow as a real PC's.
SLOW_OBJECTS := $(patsubst %.c,$(BUILD)/obj/slow-ports/%.o,$(filter %.c,$(call sources,drivers)))

$(BUILD)/obj/slow-ports/%.o: %.c $(OBJECT_STAMPS)
	$(before_compiling)
	@$(CROSS_COMPILE)gcc $(KERNEL_CFLAGS) -include tools/bench/slow_ports.h -MMD -MP -c $< -o $@

$(BENCH)/two_point.elf: $(KERNEL_OBJECTS) $(BUILD)/obj/tools/bench/programs/two_point.o
$(BENCH)/lateness.elf: $(KERNEL_OBJECTS) $(BUILD)/obj/tools/bench/programs/lateness.o
$(BENCH)/frame_cost.elf: $(KERNEL_OBJECTS) $(DEMO_OBJECTS) $(BUILD)/obj/tools/bench/programs/frame_cost.o
$(BENCH)/frame_cost.elf: BENCH_LDFLAGS := -Wl,--wrap=display_show
$(BENCH)/slow_ports.elf: $(SLOW_OBJECTS) $(DEMO_OBJECTS) \
    $(filter-out $(subst /slow-ports/,/,$(SLOW_OBJECTS)),$(KERNEL_OBJECTS))

$(BENCH_KERNELS): linker.ld
	$(call claim,bench/)
	@mkdir -p $(@D)
	@$(CROSS_COMPILE)gcc $(KERNEL_LDFLAGS) $(BENCH_LDFLAGS) -o $@ $(filter %.o,$^)

$(BENCH)/linux_lateness: tools/bench/linux_lateness.c tools/bench/programs/lateness.h | $(BENCH_KERNELS)
	$(call need,bench)
	@gcc -std=c11 -O2 -static $(WARNINGS) -o $@ $<

-include $(BENCH_OBJECTS:.o=.d) $(SLOW_OBJECTS:.o=.d)

for_bench_tests: $(BENCH_KERNELS)
