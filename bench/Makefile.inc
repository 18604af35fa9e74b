noinst_PROGRAMS = bench/chain bench/files bench/inversion bench/kernels bench/tracing
bench_files_SOURCES = bench/programs/files.c bench/support/benchmark.c
bench_files_LDADD = libtoroid.la $(MPI_LIBS) -lm
bench_files_LDFLAGS = -no-install
bench_tracing_SOURCES = bench/programs/tracing.c bench/support/benchmark.c frontends/cli/elements.c
bench_tracing_LDADD = libvalues.la libtoroid.la $(MPI_LIBS) -lm
bench_tracing_LDFLAGS = -no-install
bench_chain_SOURCES = bench/programs/chain.c bench/support/benchmark.c frontends/cli/elements.c
bench_chain_LDADD = libconsole.la libvalues.la libtoroid.la $(STARPU_LIBS) -lm
bench_chain_LDFLAGS = -no-install
bench_inversion_SOURCES = bench/programs/inversion.c bench/support/benchmark.c
bench_inversion_CFLAGS = $(AM_CFLAGS) $(simd_flags)
bench_inversion_LDADD = libgravity.la libtoroid.la
bench_inversion_LDFLAGS = -no-install
bench_kernels_SOURCES = \
	bench/programs/kernels.c bench/support/blas.h bench/support/read_bandwidth.c \
	bench/support/read_bandwidth.h
bench_kernels_LDADD = libcodelets.la libalgos.la libvalues.la -lm

if HAVE_FFTW
noinst_PROGRAMS += bench/slabs
bench_slabs_SOURCES = bench/programs/slabs.c bench/support/benchmark.c bench/support/benchmark.h
bench_slabs_LDADD = libvalues.la libtoroid.la -lfftw3_mpi $(FFTW_LIBS) $(MPI_LIBS) -lm
bench_slabs_LDFLAGS = -no-install
endif

if HAVE_SCALAPACK
noinst_PROGRAMS += bench/compare bench/devices bench/host
bench_devices_SOURCES = bench/programs/devices.c bench/support/benchmark.c frontends/cli/elements.c
bench_devices_LDADD = libtoroid-scalapack.la libtoroid.la libcodelets.la libalgos.la libvalues.la \
	$(SCALAPACK_LIBS) $(MPI_LIBS)
bench_devices_LDFLAGS = -no-install
bench_host_SOURCES = bench/programs/host.c
bench_host_LDADD = $(SCALAPACK_LIBS) $(MPI_LIBS) -lm
bench_compare_SOURCES = \
	bench/programs/compare.c bench/support/benchmark.c bench/support/benchmark.h \
	bench/support/case.c bench/support/case.h bench/support/local_bound.c \
	bench/support/local_bound.h bench/support/pblas_calls.c bench/support/pblas_calls.h \
	bench/support/read_bandwidth.c bench/support/variants.c bench/support/variants.h \
	frontends/cli/elements.c
# A peer loaded with RTLD_DEEPBIND would miss copy relocations, such as that of MPI_COMM_WORLD.
bench_compare_CFLAGS = $(AM_CFLAGS) -fPIC
bench_compare_LDADD = libvalues.la libtoroid.la $(SCALAPACK_LIBS) $(MPI_LIBS) $(BLAS_LIBS) -lm
bench_compare_LDFLAGS = -no-install
endif
