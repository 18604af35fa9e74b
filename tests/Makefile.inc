check_PROGRAMS = tests/mpi/cases
tests_mpi_cases_SOURCES = \
	tests/mpi/aliasing.c tests/mpi/collectives.c tests/mpi/dataflow.c tests/mpi/devices.c \
	tests/mpi/diagonal.c tests/mpi/embedding.c tests/mpi/environment.c tests/mpi/failures.c \
	tests/mpi/geadd.c tests/mpi/gemm.c tests/mpi/harness.c tests/mpi/harness.h \
	tests/mpi/level3.c tests/mpi/level3_errors.c tests/mpi/level3_reference.c \
	tests/mpi/level3_reference.h tests/mpi/random_arguments.c tests/mpi/random_arguments.h \
	tests/mpi/reference_matrix.c tests/mpi/reference_matrix.h tests/mpi/resources.c \
	tests/mpi/routine_table.c tests/mpi/tracing.c tests/mpi/vectors.c
tests_mpi_cases_LDADD = libtoroid.la $(STARPU_LIBS) $(MPI_LIBS) $(BLAS_LIBS) -lm
tests_mpi_cases_LDFLAGS = -no-install

if HAVE_SCALAPACK
check_PROGRAMS += tests/mpi/scalapack/caller
tests_mpi_scalapack_caller_SOURCES = \
	tests/mpi/scalapack/arrays.c tests/mpi/scalapack/arrays.h tests/mpi/scalapack/caller.c \
	tests/mpi/scalapack/moves.c tests/mpi/scalapack/windows.c
tests_mpi_scalapack_caller_LDADD = $(SCALAPACK_LIBS) $(MPI_LIBS)
endif

if HAVE_CMOCKA
TESTS = tests/unit/test_costs tests/unit/test_layout tests/unit/test_loops \
	tests/unit/test_plan_queries tests/unit/test_schedules tests/unit/test_geadd \
	tests/unit/test_vectors tests/unit/test_work \
	tests/unit/test_copy tests/unit/test_gemv tests/unit/test_masked tests/unit/test_decimal
check_PROGRAMS += $(TESTS)
check_LTLIBRARIES = libchecker.la
libchecker_la_SOURCES = \
	tests/support/checker.c tests/support/checker.h tests/support/extreme.c tests/support/extreme.h \
	tests/support/interpreter.c tests/support/interpreter.h tests/support/problems.c tests/support/problems.h \
	simulator/dependencies.c tests/support/reference.c tests/support/reference.h \
	tests/support/unit.h tests/support/values.h
libchecker_la_CFLAGS = $(AM_CFLAGS)
libchecker_la_LIBADD = libalgos.la $(CMOCKA_LIBS) -lm
tests_unit_test_costs_LDADD = libchecker.la
tests_unit_test_layout_LDADD = libchecker.la
tests_unit_test_loops_LDADD = libcodelets.la libchecker.la
tests_unit_test_plan_queries_LDADD = libtoroid.la $(CMOCKA_LIBS)
tests_unit_test_schedules_LDADD = libchecker.la
tests_unit_test_geadd_LDADD = libchecker.la
tests_unit_test_vectors_LDADD = libchecker.la
# Its own copy of algos/ calls a counter in every basic block.
tests_unit_test_work_SOURCES = \
	$(libalgos_la_SOURCES) tests/support/extreme.c tests/support/problems.c tests/unit/test_work.c
tests_unit_test_work_CFLAGS = $(AM_CFLAGS) -fsanitize-coverage=trace-pc
tests_unit_test_work_LDADD = $(CMOCKA_LIBS) -lm
tests_unit_test_decimal_SOURCES = runtime/io/decimal.c tests/unit/test_decimal.c
tests_unit_test_decimal_CFLAGS = $(AM_CFLAGS)
tests_unit_test_decimal_LDADD = libchecker.la
tests_unit_test_gemv_LDADD = libcodelets.la libchecker.la
tests_unit_test_masked_LDADD = libcodelets.la libchecker.la
tests_unit_test_copy_LDADD = libcodelets.la libchecker.la
endif

EXTRA_DIST += tests/system/data/release-0.3.2.json
