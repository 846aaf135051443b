# Tests and linters.

.PHONY: test lint

# A test often waits for its emulator. One more worker than there are cores fills those gaps.
TEST_WORKERS = $(shell echo $$(($$(getconf _NPROCESSORS_ONLN) + 1)))

# Other files in mk/ add what else the tests need built.
test: $(ELF) ## run every test (some: TESTS="-k pacing")
	$(call need,test)
	@$(PYTHON) -m pytest -q -n $(TEST_WORKERS) $(TESTS)

lint: ## run the formatters' checks and the linters
	$(call need,lint)
	@bash tools/lint/lint.sh
