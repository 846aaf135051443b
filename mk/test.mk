# Tests and linters.

.PHONY: test lint

# A test often waits for its emulator. One more worker than there are cores fills those gaps.
TEST_WORKERS = $(shell echo $$(($$(getconf _NPROCESSORS_ONLN) + 1)))

# What the tests need, and which files under tests/ need it. For each NAME, the target
# for_NAME_tests builds it, and the group NAME_tests of tools/setup/packages.txt installs it.
TEST_NEEDS := boot bench lab lesson image firmware archive newlib unit bmp laws fuzz web
needs_boot := boot/% doctor/% labs/% laws/% web/test_workbench_c%
needs_bench := boot/test_alarms boot/test_bench boot/test_pacing
needs_lab := labs/% boot/test_course boot/test_lessons boot/test_stepped boot/test_tiny%
needs_lesson := boot/test_lessons
needs_firmware := $(addprefix boot/test_,floppy framebuffer iso keyboards machines selftest_% stick)
needs_image := $(needs_firmware) doctor/% \
    $(addprefix boot/test_,app_build dos_ports lessons make sdk)
needs_archive := $(addprefix boot/test_,app_build course make sdk)
needs_newlib := boot/test_sdk
needs_unit := host/test_unit
needs_bmp := host/test_bmp_files host/test_sprite_%
needs_laws := laws/%
needs_fuzz := fuzz/%
needs_web := web/%

# The files and folders that TESTS names, with no quotes and no ::test_name. The path after
# --ignore or --deselect is joined to its option, so that it does not count.
test_words := $(strip $(subst ::, ::,$(subst ",,$(subst ',,$(subst $(CURDIR)/,,$(TESTS))))))
test_words := $(subst --ignore ,--ignore=,$(subst --deselect ,--deselect=,$(test_words)))
test_paths := $(patsubst %/,%,$(filter tests tests/%,$(test_words:./%=%)))
test_files := $(wildcard $(foreach path,$(or $(test_paths),tests), \
    $(filter %.py,$(path)) $(path)/test_*.py $(path)/*/test_*.py))
TEST_GROUPS := $(foreach name,$(TEST_NEEDS), \
    $(if $(filter $(needs_$(name)),$(test_files:tests/%.py=%)),$(name)_tests))

.PHONY: test-packages setup-for-tests $(TEST_NEEDS:%=for_%_tests)

for_boot_tests: $(ELF)

test: test-packages $(TEST_GROUPS:%=for_%) ## run every test (some: TESTS=tests/host or TESTS="-k pacing")
	@$(PYTHON) -m pytest -q -n $(TEST_WORKERS) $(TESTS)

test-packages:
	$(call need,test $(TEST_GROUPS))

setup: $(if $(filter test,$(MAKECMDGOALS)),setup-for-tests)
setup-for-tests:
	@bash tools/setup/packages.sh install $(filter-out setup,$(MAKECMDGOALS)) $(TEST_GROUPS)

lint: ## run the formatters' checks and the linters
	$(call need,lint)
	@bash tools/lint/lint.sh
