# The source as an archive. It is made without git, so that an unpacked copy can make it again.

.PHONY: source

SOURCE_ARCHIVE := $(BUILD)/timer18-source-$(VERSION).tar.gz
# Named one by one, so that a file of the user's own in the top folder is never published.
SOURCE_PARTS := .ci .clang-format .clang-tidy .flake8 .gitattributes .github .gitignore \
    CHANGELOG.md CONTRIBUTING.md LICENSE Makefile README.md boot demo docs drivers examples \
    include kernel labs linker.ld mk mypy.ini pytest.ini sdk tests tools web

$(SOURCE_ARCHIVE): FORCE
	$(call need,sdk)
	$(call writing,$(@F)) find $(SOURCE_PARTS) \
	    \( -name __pycache__ -o -name node_modules -o -name '*~' \
	    -o -name '*.old[0-9]*' \) -prune -o -type f -exec $(PYTHON) -m tools.make.archive $@ {} +

source: $(SOURCE_ARCHIVE) ## build only the archive of the source
	@echo "Wrote $<"
