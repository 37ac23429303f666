# make install, uninstall, deb, wheel and dist.

PREFIX ?= /usr/local
ROOT = $(DESTDIR)$(PREFIX)
EXAMPLES := $(call sources,configs,*.*)
MANUAL := README.md $(call sources,docs,*.*)
INSTALLED := bin/gridloom lib/$(SONAME) lib/libgridloom.so share/pkgconfig/gridloom.pc include/gridloom.h \
             share/man/man1/gridloom.1 share/bash-completion/completions/gridloom \
             share/gridloom/schema.json $(EXAMPLES:%=share/gridloom/%) $(MANUAL:%=share/doc/gridloom/%)

.PHONY: install uninstall deb wheel dist
install: $(BUILD)/gridloom
	install -D -m 755 $< "$(ROOT)/bin/gridloom"
	install -D -m 644 $(BUILD)/$(SONAME) "$(ROOT)/lib/$(SONAME)"
	ln -sf $(SONAME) "$(ROOT)/lib/libgridloom.so"
	install -D -m 644 library/gridloom.h "$(ROOT)/include/gridloom.h"
	$(call pkg_config,$(PREFIX)/lib,$(PREFIX)/include) | install -D -m 644 /dev/stdin "$(ROOT)/share/pkgconfig/gridloom.pc"
	install -D -m 644 packaging/gridloom.bash "$(ROOT)/share/bash-completion/completions/gridloom"
	sed 's|@VERSION@|$(VERSION)|; s|@PREFIX@|$(PREFIX)|' packaging/gridloom.1 | \
	    install -D -m 644 /dev/stdin "$(ROOT)/share/man/man1/gridloom.1"
	$< schema | install -D -m 644 /dev/stdin "$(ROOT)/share/gridloom/schema.json"
	@for file in $(EXAMPLES); do install -D -m 644 $$file "$(ROOT)/share/gridloom/$$file" || exit; done
	@for file in $(MANUAL); do install -D -m 644 $$file "$(ROOT)/share/doc/gridloom/$$file" || exit; done

# Removes what `install` wrote, and then those of its own folders that are empty.
uninstall:
	@for file in $(INSTALLED); do rm -f "$(ROOT)/$$file" || exit; done
	@for folder in gridloom doc/gridloom; do \
	    [ ! -d "$(ROOT)/share/$$folder" ] || find "$(ROOT)/share/$$folder" -type d -empty -delete; done

# dpkg-shlibdeps finds the dependencies, and runs only where there is a debian/control.
STAGED = $(BUILD)/deb/debian/gridloom
MAINTAINER ?= The gridloom developers <gridloom@example.org>
deb: $(BUILD)/gridloom
	@scripts/install-packages dpkg-dev binutils
	rm -rf $(BUILD)/deb $(BUILD)/gridloom_*.deb
	$(MAKE) install CUDA_ARCHS='$(CUDA_ARCHS)' PREFIX=/usr DESTDIR=$(STAGED)
	strip --strip-unneeded $(STAGED)/usr/bin/gridloom $(STAGED)/usr/lib/$(SONAME)
	install -D -m 644 packaging/lintian-overrides $(STAGED)/usr/share/lintian/overrides/gridloom
	gzip -9n $(STAGED)/usr/share/man/man1/gridloom.1
	printf 'gridloom (%s) unstable; urgency=medium\n\n  * See docs/changelog.md.\n\n -- %s  %s\n' $(VERSION) '$(MAINTAINER)' \
	    "$$(date -Rur docs/changelog.md)" | gzip -9n | install -m 644 /dev/stdin $(STAGED)/usr/share/doc/gridloom/changelog.gz
	install -d -m 755 $(STAGED)/DEBIAN
	echo 'libgridloom $(lastword $(subst ., ,$(SONAME))) gridloom (>= $(VERSION))' | install -m 644 /dev/stdin $(STAGED)/DEBIAN/shlibs
	echo 'activate-noawait ldconfig' | install -m 644 /dev/stdin $(STAGED)/DEBIAN/triggers
	touch $(BUILD)/deb/debian/control
	depends=$$(cd $(BUILD)/deb && dpkg-shlibdeps -O -xgridloom debian/gridloom/usr/bin/gridloom \
	    debian/gridloom/usr/lib/$(SONAME)) && \
	sed "s/@VERSION@/$(VERSION)/; s/@MAINTAINER@/$(MAINTAINER)/; s/@ARCHITECTURE@/$$(dpkg --print-architecture)/; \
	     s/@SIZE@/$$(du -sk $(STAGED)/usr | cut -f1)/; s/@DEPENDS@/$${depends#*=}/" packaging/control >$(STAGED)/DEBIAN/control
	dpkg-deb --root-owner-group --build $(STAGED) $(BUILD)

# pip runs `make` again, which then finds the build up to date.
wheel: $(BUILD)/gridloom
	@scripts/install-packages python3-venv
	rm -f $(BUILD)/*.whl
	/usr/bin/python3 -m venv $(BUILD)/pip
	+CUDA_ARCHS='$(CUDA_ARCHS)' $(BUILD)/pip/bin/pip wheel --quiet --no-deps --wheel-dir $(BUILD) .

dist:
	@mkdir -p $(BUILD)
	git archive --prefix=gridloom-$(VERSION)/ -o $(BUILD)/gridloom-$(VERSION).tar.gz HEAD
