# The front door. CMake does the building; each target first installs what it lacks (see tools/need).
#
#   make          build/scrim                      make test           the C tests, then the browser tests
#   make run      extract the example scene        make lint           every linter; `make format` mends layout
#   make view     show it (or FILE=your.usdz)      make fuzz           run each fuzzer for a minute
#   make web      build/web/ and the viewer page   make bench          time scrim beside OpenUSD
#   make package  build/scrim-usd-*.tgz, for npm   make bench-peers    time the wasm beside three.js and tinyusdz
#   make install  or `make deb`                    make bench-browser  time the package in both Babylon clients

FILE ?= examples/scene/theatre.usda
DIR ?= examples/scene
FUZZ_FLAGS ?= -max_total_time=60
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)

# $(call build,FOLDER,OPTIONS[,TARGET])
build = cmake -S . -B $(1) -DCMAKE_RULE_MESSAGES=OFF $(CMAKE_FLAGS) $(2) >/dev/null && \
	MAKEFLAGS=-s cmake --build $(1) -j $(JOBS) $(if $(3),--target $(3))
sources = $(shell find app bench examples fuzz include src tests tools web -type f $(1))

NPM = node_modules/.package-lock.json
ESBUILD = node_modules/.bin/esbuild --bundle --format=esm --target=es2022 --log-level=warning
C_FILES = $(call sources,-name '*.[ch]')
GRID = -DSCRIM_GRID=ON -DSCRIM_GRID_CLIENT=ON -DSCRIM_GRID_USD=ON
WEB_FILES = web bench/*.ts bench/peers tests/package tests/browser tests/grid tests/serve eslint.config.js
SANITIZED = $(GRID) -DCMAKE_C_COMPILER=clang -DCMAKE_BUILD_TYPE=Sanitized "-DCMAKE_C_FLAGS=-O1 -gline-tables-only"

.PHONY: python modelica test-modelica all edit grid test-grid run web view test test-c test-browser test-address test-thread bench fuzz lint format clean
.PHONY: mcp serve test-serve
.PHONY: package test-package bench-browser bench-peers
.NOTPARALLEL:
.SILENT:

all edit grid mcp:
	tools/need native grid
	$(call build,build,$(GRID))

# Python programs are run only by a build that was asked for them, as by `make python`.
python:
	tools/need native grid python
	$(call build,build,$(GRID) -DSCRIM_PYTHON=ON)

modelica:
	tools/conda-run modelica omc --version
	$(MAKE) all

run: all
	build/scrim extract "$(FILE)" -o build/example

view: build/view/page.js
	tools/need native view
	$(call build,build,-DSCRIM_VIEW=ON)
	build/scrim view "$(FILE)"

web: build/web/babylon-usd-importer.worker.js build/stage/scrim-stage.js build/view/page.js
	tools/need native wasm
	$(call build,build/wasm,--no-warn-unused-cli --toolchain cmake/wasm32.cmake -DSCRIM_APP=OFF)
	cp build/wasm/web/babylon-usd-importer.wasm build/wasm/web/scrim-extras.wasm build/web/
	cp build/wasm/web/scrim-stage.wasm build/stage/
	cp build/stage/scrim-stage.wasm build/view/

$(NPM): package-lock.json
	tools/need node
	npm ci --ignore-scripts --no-audit --no-fund --loglevel=error

build/web/babylon-usd-importer.worker.js: $(NPM) $(wildcard web/*.ts web/runtime/*.ts)
	$(ESBUILD) --minify web/runtime/worker.ts --outfile=$@

build/stage/scrim-stage.js: $(NPM) $(wildcard web/*.ts web/runtime/*.ts web/stage/*.ts)
	$(ESBUILD) --minify scrim-stage=web/stage/index.ts scrim-stage.worker=web/stage/worker.ts --outdir=$(@D)

build/view/page.js: $(NPM) $(wildcard web/*.ts web/runtime/*.ts web/stage/*.ts web/stage/*/*.ts web/view/*)
	$(ESBUILD) --minify --loader:.html=copy index=web/view/index.html page=web/view/page.css page=web/view/page.ts \
		scrim-stage.worker=web/stage/worker.ts --outdir=$(@D)

# The workers stand alone, as a bundler copies them like any asset.
package: web
	rm -rf build/package build/scrim-usd-*.tgz
	$(ESBUILD) --splitting --packages=external '--external:#host' --outdir=build/package/dist \
		$(foreach name,index browser node node-thread command,$(name)=web/package/$(name).ts) \
		$(foreach name,babylon lite,$(name)=web/package/$(name)/index.ts)
	$(ESBUILD) --minify web/package/extract-worker.ts --outfile=build/package/dist/scrim-extract.worker.js
	node_modules/.bin/tsc -p web/package/tsconfig.types.json --outDir build/package/types
	install -m 644 build/web/* build/stage/*.wasm build/stage/*.worker.js build/package/dist
	cp LICENSE web/package/package.json web/package/README.md build/package
	cd build && npm pack ./package --loglevel=error

test: test-c test-serve test-grid test-browser test-package

test-c:
	tools/need native view grid tests
	$(call build,build,-DSCRIM_TESTS=ON -DSCRIM_VIEW=ON $(GRID))
	ctest --test-dir build -j $(JOBS) --output-on-failure

test-modelica: modelica
	tools/need tests python
	$(call build,build,-DSCRIM_TESTS=ON -DSCRIM_PYTHON=ON)
	ctest --test-dir build -j $(JOBS) --output-on-failure -C modelica -R 'modelica_|sim_scripts'

serve: web all
	build/scrim serve "$(DIR)"

test-serve: all $(NPM)
	$(ESBUILD) --platform=node --packages=external tests/serve/*.test.ts --outdir=build/serve
	node --test --test-reporter=spec build/serve/*.test.js

test-grid: grid $(NPM)
	$(ESBUILD) --platform=node --packages=external tests/grid/*.test.ts --outdir=build/grid
	for file in build/grid/*.test.js; do node --test --test-reporter=spec $$file || exit; done

test-browser: web
	tools/need view browser
	$(call build,build,-DSCRIM_VIEW=ON)
	$(ESBUILD) tests/browser/pages/*.ts --outdir=build/browser/pages
	$(ESBUILD) --platform=node --packages=external tests/browser/*.test.ts tests/browser/screenshot.ts tests/browser/grid-compare.ts --outdir=build/browser
	for file in build/browser/*.test.js; do node --test --test-reporter=spec $$file || exit; done

test-package: all package
	tools/need browser
	$(ESBUILD) --platform=node --packages=external tests/package/*.test.ts --outdir=build/package-tests
	for file in build/package-tests/*.test.js; do node --test --test-reporter=spec $$file || exit; done

# The fuzzers share this build.
ADDRESS = $(SANITIZED) -DSCRIM_SANITIZE=address,undefined -DSCRIM_TESTS=ON -DSCRIM_FUZZ=ON

test-address:
	tools/need native grid tests sanitizers
	$(call build,build/address,$(ADDRESS))
	ctest --test-dir build/address -j $(JOBS) --output-on-failure

# Only the tests that start threads.
THREADED = assets author base clips extract_api extract_geometry extract_instances stage usda_arrays grid_client grid_serve

test-thread:
	tools/need native grid tests sanitizers
	$(call build,build/thread,$(SANITIZED) "-DCMAKE_C_FLAGS=-O0 -gline-tables-only" -DSCRIM_SANITIZE=thread -DSCRIM_TESTS=ON,$(THREADED:%=test_%))
	ctest --test-dir build/thread -j $(JOBS) --output-on-failure -R "^($$(echo $(THREADED) | tr ' ' '|'))$$"

fuzz:
	tools/need native grid tests sanitizers
	$(call build,build/address,$(ADDRESS),fuzzers)
	tools/fuzz build/address $(FUZZ_FLAGS)

bench: all
	tools/need bench
	tools/conda-run openusd python bench/run.py $(BENCH_FLAGS)

bench-browser: package
	tools/need browser
	$(ESBUILD) --platform=node --packages=external bench/browser.ts --outdir=build/bench
	node build/bench/browser.js $(BENCH_FLAGS)

bench-peers: all web
	tools/need browser
	$(ESBUILD) --minify --external:module $(foreach name,page empty three tinyusdz,bench/peers/$(name).ts) --outdir=build/bench/peers
	$(ESBUILD) --platform=node --packages=external bench/peers.ts --outdir=build/bench
	node build/bench/peers.js $(BENCH_FLAGS)

# clang-tidy gets one file a run, as version 14 carries analyzer state from one to the next.
lint: $(NPM)
	tools/need native view grid wasm tests sanitizers lint python
	clang-format --dry-run --Werror $(C_FILES) bench/*.cpp tests/*.cpp tests/*/*.cpp tests/*/*/*.cpp
	shellcheck .ci/run $$(grep -rlE '^#!.*sh$$' examples tools tests)
	node_modules/.bin/prettier --check --log-level=warn $(WEB_FILES)
	node_modules/.bin/tsc
	node_modules/.bin/tsc -p tests/grid
	node_modules/.bin/tsc -p tests/serve
	node_modules/.bin/eslint --max-warnings 0 .
	tools/conda-run lint ruff format --check -q .
	tools/conda-run lint ruff check -q .
	tools/conda-run lint mypy --no-error-summary $(call sources,-name '*.py')
	tools/conda-run modelica omc --version >/dev/null
	cmake -S . -B build/lint $(ADDRESS) -DSCRIM_VIEW=ON -DSCRIM_PYTHON=ON -DCMAKE_EXPORT_COMPILE_COMMANDS=ON >/dev/null
	for file in web/*/bridge.c; do \
		clang-tidy --quiet $$file -- --target=wasm32-wasi -std=c11 -Iinclude -Isrc -Iapp -Iapp/edit || exit; done
	printf '%s\n' $(filter-out web/% tests/install/% %.h,$(C_FILES)) | \
		xargs -n 1 -P $(JOBS) clang-tidy --quiet -p build/lint --extra-arg=-fno-caret-diagnostics

format: $(NPM)
	tools/need lint
	clang-format -i $(C_FILES) bench/*.cpp tests/*.cpp tests/*/*.cpp tests/*/*/*.cpp
	node_modules/.bin/prettier --write --log-level=warn $(WEB_FILES)
	tools/conda-run lint ruff format -q .

clean:
	rm -rf build

include tools/install.mk
