SUBDIRS = lib
bin_SCRIPTS = greet
CLEANFILES = greet
TESTS = tests/greets.test tests/skips.test
EXTRA_DIST = greet.in $(TESTS)

greet: greet.in Makefile
	$(AM_V_GEN)$(SED) 's|[@]VERSION@|$(VERSION)|' $(srcdir)/greet.in > $@ && chmod +x $@
