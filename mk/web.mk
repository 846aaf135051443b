# The kernel and the lessons as a static web site: see docs/web.md.

.PHONY: web serve lint-js

export TIMER18_PORT := $(or $(value PORT),8018)

# The site's packages go into npm/. The linters are many more, and go into npm-lint/ with them.
$(BUILD)/npm/installed: NPM_FLAGS := --omit=dev
$(BUILD)/npm-lint/installed: NPM_FLAGS := --include=dev
$(BUILD)/npm/installed $(BUILD)/npm-lint/installed: web/package.json web/package-lock.json
	$(call need,$(if $(findstring lint,$@),lint,web))
	$(call claim,$(notdir $(@D))/)
	@mkdir -p $(@D)
	@cp $^ $(@D)
	@cd $(@D) && npm ci $(NPM_FLAGS) --ignore-scripts --no-audit --no-fund --no-update-notifier \
	    --loglevel=error
	@touch $@

# The page can boot each example and each program of the lessons.
PAGE_SOURCES := $(sort $(wildcard docs/lessons/programs/*.c examples/*.c) \
    $(patsubst %/,%.c,$(dir $(wildcard examples/*/*.c))))
PAGE_PROGRAMS := $(PAGE_SOURCES:%.c=$(BUILD)/page/%.elf)

# As in mk/app.mk, the script itself finds what has changed, and takes a folder for NAME.c.
$(BUILD)/page/%.elf: $(LIBRARY) FORCE
	$(call claim,page/)
	@bash tools/make/compile-app.sh $*.c $(@:.elf=.o) $(APP_CFLAGS) -D_LIBC_LIMITS_H_ -isystem include/libc
	@$(CROSS_COMPILE)gcc $(KERNEL_LDFLAGS) -Wl,--strip-all -o $@ $(@:.elf=.o) $(LIBRARY) -lgcc

# The page judges a visitor's picture with the kernel's own decoder.
BMP_READER := $(BUILD)/page/bmp_reader.wasm
$(BMP_READER): tools/web/bmp_reader.c $(wildcard kernel/sprite/bmp*.[ch]) \
    kernel/lib/format.c kernel/lib/utf8.c
	$(call need,web)
	$(call claim,page/)
	@mkdir -p $(@D)
	@clang --target=wasm32-wasi -ffreestanding -Os -I. -Iinclude -fvisibility=hidden \
	    -nostartfiles -Wl,--no-entry,--export-dynamic,--strip-all -o $@ $(filter %.c,$^)

DOWNLOADS := $(ISO) $(FLOPPY) $(SDK_ARCHIVE) $(SOURCE_ARCHIVE)

web: $(ELF) $(TINY) $(PAGE_PROGRAMS) $(BMP_READER) $(DOWNLOADS) $(BUILD)/npm/installed ## write the web site to build/web
	$(call need,web)
	$(call writing,web/) $(PYTHON) -m tools.web $(BUILD)/web --build $(BUILD) \
	    --packages $(BUILD)/npm/node_modules --bmp-reader $(BMP_READER) \
	    --programs $(ELF) $(TINY) $(PAGE_PROGRAMS) --downloads $(DOWNLOADS)

serve: web ## serve that site on localhost (PORT=8018)
	@$(PYTHON) -m tools.web.serve --port="$$TIMER18_PORT" $(BUILD)/web

lint-js: $(BUILD)/npm-lint/installed
	@bash tools/lint/lint-js.sh $(BUILD)/npm-lint

lint: lint-js
for_web_tests: web
