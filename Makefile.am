ACLOCAL_AMFLAGS = -I m4
AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir) -I$(srcdir)/include $(SYSTEM_CFLAGS)
AM_CFLAGS = -Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion \
	-Wstrict-prototypes -Wmissing-prototypes -fno-semantic-interposition -pthread
AM_CXXFLAGS = -Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion

include_HEADERS = include/toroid.h include/toroid.f90
pkginclude_HEADERS = include/toroid/cleanup.h include/toroid/starpu.h
pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = toroid.pc

noinst_LTLIBRARIES =
lib_LTLIBRARIES =
bin_PROGRAMS =
EXTRA_DIST =
CLEANFILES =
include support/Makefile.inc
include algos/Makefile.inc
include codelets/Makefile.inc
include runtime/Makefile.inc
include frontends/Makefile.inc
include simulator/Makefile.inc
include tests/Makefile.inc
include bench/Makefile.inc

if HAVE_HELP2MAN
man_MANS = toroid.1 toroid-bench.1 toroid-fxt.1 toroid-gravity.1 toroid-info.1 toroid-matvec.1 \
	toroid-multiply.1 toroid-plan.1 toroid-report.1 toroid-transpose.1
if HAVE_SIMGRID
man_MANS += toroid-simulate.1
endif
CLEANFILES += $(man_MANS)
$(man_MANS): $(bin_PROGRAMS) scripts/man-page
	$(AM_V_GEN)$(srcdir)/scripts/man-page $(@:.1=) $(VERSION) >$@.part && mv $@.part $@
endif

.PHONY: test-programs print-flags
test-programs: all
	$(MAKE) $(check_PROGRAMS)

print-flags:
	@echo -std=c23 -Wall -Wextra -D_GNU_SOURCE '-DPACKAGE_VERSION="$(VERSION)"' -I. -Iinclude -I$(abs_builddir) '-DSTARPU_TOOLS=""' \
		$$(echo $(DEFS) | grep -Eo -- '-D(HAVE_CUDA|HAVE_OPENCL|CL_)[^ ]*') $(simd_flags) $(SYSTEM_CFLAGS)

EXTRA_DIST += .eslintrc.json CHANGELOG.md LICENSE docs examples scripts setup.cfg

# The scripts, and the sources that tests compile as they run.
dist-hook:
	cd $(srcdir) && find bench tests -regextype egrep -regex '.*\.(py|sh|c|cc|h|F90|supp)' \
		-exec cp -f --parents -t "$(abs_builddir)/$(distdir)" {} +
