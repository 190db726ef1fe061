# Installing, packaging and the promises to embedders; see docs/install.md. The Makefile includes this.
PREFIX ?= /usr/local
WHOLE = $(GRID) -DSCRIM_VIEW=ON

.PHONY: install deb test-install test-manual check-interface renew-interface check-rooms

# $(call without_modelica,COMMAND). FMI Library lies in the user's cache, and programs that link it do not start without it.
without_modelica = $(call build,build,$(WHOLE) -DSCRIM_MODELICA=OFF,distribution) && $(1); \
	status=$$?; cmake -S . -B build -USCRIM_MODELICA >/dev/null; exit $$status

# Only bash expands the tilde in PREFIX=~/.local.
INSTALL = cmake --install build --prefix "$(patsubst ~/%,$(HOME)/%,$(PREFIX))"

install: build/view/page.js
	tools/need native view grid
ifeq ($(filter modelica,$(MAKECMDGOALS)),)
	$(call without_modelica,$(INSTALL))
else
	$(call build,build,$(WHOLE),distribution)
	$(INSTALL)
endif

deb: build/view/page.js
	tools/need native view grid deb
	rm -f build/scrim_*.deb
	$(call without_modelica,cpack --config build/CPackConfig.cmake)

test-install: deb
	tools/need install-tests
	tests/install/package build/scrim_*.deb
	tests/install/prefix
	tests/install/fetch

# PAGES=docs/a.md checks only that page.
test-manual: build/package/package.json
	tools/need native view grid manual
	$(call build,build,$(WHOLE),distribution)
	python3 -B tests/manual/check_manual.py --jobs $(JOBS) $(PAGES)

build/package/package.json: $(wildcard web/*.ts web/package/*.* web/package/*/*.ts web/stage/*.ts web/stage/*/*.ts)
	$(MAKE) package

check-interface: check-rooms
renew-interface: INTERFACE_FLAGS = --renew
check-interface renew-interface:
	tools/need native view grid interface
	$(call build,build,$(WHOLE),distribution)
	python3 tools/interface.py build tests/install/interface.txt $(INTERFACE_FLAGS)

check-rooms:
	tools/check-rooms
