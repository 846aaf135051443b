# The labs: a student's code is linked into the tiny kernel, and then checked or run.

LAB_GOALS := lab lab-run lab-debug lab-score lab-reset handin
.PHONY: $(LAB_GOALS) lab-parts

# The labs have headers of their own, and none of the big kernel's. They are GNU C, which has `asm`
# and `typeof`, but a cast or an assignment rounds a float as standard C says.
LAB_CFLAGS := $(filter-out -std=% -I. -Iinclude,$(KERNEL_CFLAGS)) -std=gnu11 \
    -fexcess-precision=standard -Ilabs/tiny -I.
LAB_FOLDERS := labs/tiny labs/course
LAB_OBJECTS := $(call objects,$(LAB_FOLDERS))
LAB_C_OBJECTS := $(patsubst %.c,$(BUILD)/obj/%.o,$(filter %.c,$(call sources,$(LAB_FOLDERS))))
-include $(LAB_C_OBJECTS:.o=.d)

$(LAB_C_OBJECTS): $(BUILD)/obj/%.o: %.c $(OBJECT_STAMPS)
	$(before_compiling)
	@$(CROSS_COMPILE)gcc $(LAB_CFLAGS) -MMD -MP -c $< -o $@

# In the handout, the solutions that other labs need are objects from the start.
SHIPPED_OBJECTS := $(wildcard labs/tiny/*.o labs/course/*/*.o)
LAB_OBJECTS += $(SHIPPED_OBJECTS:%=$(BUILD)/obj/%)

# tools/lab/build.py reads these two commands, which have one word on each line.
$(BUILD)/stamps/lab-compile: FORCE
	$(call remember,$(CROSS_COMPILE)gcc $(filter-out -Werror,$(LAB_CFLAGS)))
$(BUILD)/stamps/lab-link: FORCE
	$(call remember,$(CROSS_COMPILE)gcc $(TINY_LDFLAGS))

# All that is linked with an answer.
lab-parts: $(LAB_OBJECTS) $(BUILD)/stamps/lab-compile $(BUILD)/stamps/lab-link
	$(if $(filter lab%,$(MAKECMDGOALS)),$(call claim,labs/))

# As with OPTIONS, what the user typed stays text.
$(LAB_GOALS): export TIMER18_LAB := $(value N)
$(LAB_GOALS): export TIMER18_LAB_FILE := $(value FILE)
unexport LABS
export TIMER18_LABS := $(value LABS)

LAB = $(PYTHON) -m tools.lab $@ --lab="$$TIMER18_LAB" --file="$$TIMER18_LAB_FILE"

lab: $(if $(value N),lab-parts) ## check a lab: N=pit (alone: list them)
	$(call need,lab)
	@$(LAB)

lab-run: lab-parts ## see your answer to lab N move the sprite
	$(call need,run)
	@$(LAB)

lab-debug: lab-parts ## stop in gdb before the check of lab N fails
	$(call need,debug)
	@$(LAB)

lab-score: lab-parts ## check every lab (or LABS=idt,pit), and print the score
	$(call need,lab)
	@$(LAB)

lab-reset: ## put the task of lab N back, and keep your old answer beside it
	$(call need,lab)
	@$(LAB)

handin: ## pack your answers into build/handin.zip
	$(call need,handin)
	$(call writing,handin.zip) $(LAB)

for_lab_tests: lab-parts
