noinst_LTLIBRARIES += libconsole.la libvalues.la
libconsole_la_SOURCES = \
	frontends/common/console.c frontends/common/console.h frontends/common/median.h frontends/common/saving.c \
	frontends/common/saving.h frontends/common/command_lines.c frontends/common/command_lines.h
libconsole_la_LIBADD = libsupport.la $(MPI_LIBS) $(JANSSON_LIBS)
libvalues_la_SOURCES = frontends/common/values.c frontends/common/values.h

noinst_LTLIBRARIES += liboptions.la
liboptions_la_SOURCES = \
	frontends/cli/command_id.h frontends/cli/help.c frontends/cli/operation_table.c \
	frontends/cli/operation_table.h frontends/cli/option_table.c frontends/cli/option_table.h \
	frontends/cli/options.c frontends/cli/options.h frontends/cli/sizes.c frontends/cli/sizes.h \
	frontends/cli/variant.c frontends/cli/variant.h
liboptions_la_LIBADD = libconsole.la libvalues.la

bin_PROGRAMS += toroid toroid-gravity
toroid_SOURCES = \
	frontends/cli/bench.c frontends/cli/checksum.c frontends/cli/checksum.h \
	frontends/cli/commands.h frontends/cli/elements.c frontends/cli/elements.h \
	frontends/cli/execution.c frontends/cli/execution.h frontends/cli/files.c \
	frontends/cli/info.c frontends/cli/main.c frontends/cli/operation.c \
	frontends/cli/operation.h frontends/cli/plan.c frontends/cli/report.c \
	frontends/cli/residual.c frontends/cli/residual.h frontends/cli/summary.c \
	frontends/cli/summary.h
toroid_LDADD = libreport.la liboptions.la libtoroid.la -lm
dist_bin_SCRIPTS = frontends/report/toroid-fxt

noinst_LTLIBRARIES += libreport.la
libreport_la_SOURCES = \
	frontends/report/chrome.c frontends/report/fxt.c frontends/report/links.c \
	frontends/report/links.h frontends/report/metrics.c frontends/report/metrics.h \
	frontends/report/page.c frontends/report/page.css frontends/report/page.h \
	frontends/report/page.js frontends/report/readers.h frontends/report/table.c \
	frontends/report/table.h frontends/report/timeline.c frontends/report/timeline.h

# These let square roots and sums in the gravity codelets be vectorised.
simd_flags = -fopenmp-simd -fno-math-errno
noinst_LTLIBRARIES += libgravity.la
libgravity_la_SOURCES = \
	frontends/gravity/field.c frontends/gravity/field.h frontends/gravity/fields.c \
	frontends/gravity/fields.h frontends/gravity/inversion.c frontends/gravity/inversion.h \
	frontends/gravity/points.c frontends/gravity/points.h frontends/gravity/survey_reader.c \
	frontends/gravity/survey.h frontends/gravity/header.c frontends/gravity/header.h \
	frontends/gravity/scale.c frontends/gravity/scale.h frontends/gravity/units.c \
	frontends/gravity/units.h frontends/gravity/survey_reader.h
libgravity_la_CFLAGS = $(AM_CFLAGS) $(simd_flags)
libgravity_la_LIBADD = libconsole.la libvalues.la $(STARPU_LIBS) -lm
toroid_gravity_SOURCES = \
	frontends/gravity/distributed.c frontends/gravity/distributed.h frontends/gravity/main.c \
	frontends/gravity/options.c frontends/gravity/options.h frontends/gravity/image.c \
	frontends/gravity/results.c frontends/gravity/results.h
toroid_gravity_LDADD = libgravity.la libtoroid.la

if HAVE_SCALAPACK
lib_LTLIBRARIES += libtoroid-scalapack.la
libtoroid_scalapack_la_SOURCES = \
	frontends/scalapack/add.c frontends/scalapack/blacs.h frontends/scalapack/descriptor.c \
	frontends/scalapack/descriptor.h frontends/scalapack/dispatch_policy.c \
	frontends/scalapack/dispatch_policy.h frontends/scalapack/gemr2d.c \
	frontends/scalapack/gemv.c frontends/scalapack/grids.c frontends/scalapack/grids.h \
	frontends/scalapack/imports.c frontends/scalapack/imports.h \
	frontends/scalapack/interposer.c frontends/scalapack/interposer.h \
	frontends/scalapack/level3.c frontends/scalapack/pblas.c frontends/scalapack/pblas.h \
	frontends/scalapack/pblas_routine.c frontends/scalapack/pblas_routine.h \
	frontends/scalapack/settings.c frontends/scalapack/settings.h \
	frontends/scalapack/summary.c frontends/scalapack/summary.h
libtoroid_scalapack_la_LIBADD = libvalues.la libtoroid.la $(SCALAPACK_LIBS) $(MPI_LIBS) -lm
libtoroid_scalapack_la_LDFLAGS = -version-info 0:0:0 -no-undefined \
	-export-symbols-regex '^(C?p[sdcz](ge|he|sy|tr)|MPI_Init|mpi_init)'
endif
