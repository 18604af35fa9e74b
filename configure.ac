AC_INIT([Toroid], [0.6.1], [], [toroid])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AM_INIT_AUTOMAKE([foreign subdir-objects -Wall -Wno-extra-portability])
AM_SILENT_RULES([yes])

: "${CFLAGS=-O3 -g}"
AC_PROG_CC
: "${CXXFLAGS=$CFLAGS}"
AC_PROG_CXX
LT_INIT([disable-static])

CC="$CC -std=c23" CXX="$CXX -std=c++23"
AC_MSG_CHECKING([for GCC 16 with C23])
AC_COMPILE_IFELSE([AC_LANG_SOURCE([[
#if __STDC_VERSION__ < 202311L || (__GNUC__ < 16 && __clang_major__ < 22)
#error
#endif
]])], [AC_MSG_RESULT([yes])], [AC_MSG_ERROR([CC is '$CC'; it must be GCC 16 or later])])

AM_CONDITIONAL([X86_64], [test "$host_cpu" = x86_64])

PKG_CHECK_MODULES([MPI], [ompi-c])
AC_ARG_WITH([starpu], [AS_HELP_STRING([--with-starpu=VERSION], [1.3 or 1.4 (default: the newest found)])],
  [], [PKG_CHECK_EXISTS([starpumpi-1.4], [with_starpu=1.4], [with_starpu=1.3])])
PKG_CHECK_MODULES([STARPU], [starpumpi-$with_starpu])
AC_SUBST([STARPU_VERSION], [$with_starpu])
PKG_CHECK_VAR([STARPU_PREFIX], [starpumpi-$with_starpu], [exec_prefix])
AC_DEFINE_UNQUOTED([STARPU_TOOLS], ["$STARPU_PREFIX/bin"])
PKG_CHECK_MODULES([BLAS], [openblas])
PKG_CHECK_MODULES([HWLOC], [hwloc >= 2])
PKG_CHECK_MODULES([JANSSON], [jansson])
dnl libarchive does not verify gzip's checksum, so zlib reads that layer.
PKG_CHECK_MODULES([LIBARCHIVE], [libarchive zlib])

dnl A device needs its libraries, and a StarPU that was built for it.
AC_DEFUN([TOROID_IF_STARPU_HAS], [
  saved=$CPPFLAGS CPPFLAGS="$CPPFLAGS $STARPU_CFLAGS"
  AC_CHECK_DECL([STARPU_USE_$1], [has=yes], [has=no], [#include <starpu_config.h>])
  CPPFLAGS=$saved
  AS_IF([test $has = yes], [$2])])

AC_ARG_WITH([opencl], [AS_HELP_STRING([--without-opencl], [leave out the OpenCL codelets])])
AS_IF([test "$with_opencl" != no], [TOROID_IF_STARPU_HAS([OPENCL], [
  PKG_CHECK_MODULES([OPENCL], [clblast OpenCL], [have_opencl=yes
    AC_DEFINE([HAVE_OPENCL]) AC_DEFINE([CL_TARGET_OPENCL_VERSION], [120])], [:])])])

AC_ARG_WITH([cuda], [AS_HELP_STRING([--without-cuda], [leave out the CUDA codelets])])
AC_ARG_VAR([NVCC], [the CUDA compiler])
AC_ARG_VAR([NVCCFLAGS], [its flags (default: -O2 -arch=all-major)])
AC_ARG_VAR([NVCC_CXX], [its host compiler (default: the newest g++ that it supports)])
: "${NVCCFLAGS=-O2 -arch=all-major}"
AS_IF([test "$with_cuda" != no], [TOROID_IF_STARPU_HAS([CUDA], [
  AC_PATH_PROG([NVCC], [nvcc])
  AS_IF([test -n "$NVCC"], [: "${NVCC_CXX=$("$srcdir/scripts/find-nvcc-host" "$NVCC")}"
    AS_IF([test -z "$NVCC_CXX"], [AC_MSG_ERROR([set NVCC_CXX, or configure --without-cuda])])])
  toolkit=$(dirname "$(dirname "$(realpath "${NVCC:-.}")")")
  AS_IF([test -n "$NVCC"], [AC_CHECK_LIB([cublas], [cublasCreate_v2], [have_cuda=yes
    AC_DEFINE([HAVE_CUDA]) AC_SUBST([CUDA_LIBS], ["-L$toolkit/lib64 -lcublas -lcudart -lstdc++"])],
    [], [-L$toolkit/lib64])])])])
AM_CONDITIONAL([HAVE_CUDA], [test "$have_cuda" = yes])
AS_IF([test "$with_opencl,$have_opencl" = yes, || test "$with_cuda,$have_cuda" = yes,],
  [AC_MSG_ERROR([a device that was asked for lacks its libraries, or a StarPU built for it])])

PKG_CHECK_MODULES([CMOCKA], [cmocka], [have_cmocka=yes], [have_cmocka=no])
AM_CONDITIONAL([HAVE_CMOCKA], [test "$have_cmocka" = yes])
PKG_CHECK_MODULES([SCALAPACK], [scalapack-openmpi], [have_scalapack=yes], [have_scalapack=no])
AM_CONDITIONAL([HAVE_SCALAPACK], [test "$have_scalapack" = yes])

PKG_CHECK_MODULES([SIMGRID], [simgrid >= 3.32 simgrid < 3.33], [have_simgrid=yes], [have_simgrid=no])
AM_CONDITIONAL([HAVE_SIMGRID], [test "$have_simgrid" = yes])

PKG_CHECK_MODULES([FFTW], [fftw3],
  [AC_CHECK_LIB([fftw3_mpi], [fftw_mpi_init], [have_fftw=yes], [], [$FFTW_LIBS $MPI_LIBS])], [:])
AM_CONDITIONAL([HAVE_FFTW], [test "$have_fftw" = yes])

AC_PATH_PROG([HELP2MAN], [help2man])
AM_CONDITIONAL([HAVE_HELP2MAN], [test -n "$HELP2MAN" && test "$cross_compiling" = no])

dnl Other projects' headers are not held to this one's warnings.
AC_SUBST([SYSTEM_CFLAGS], [$(echo " $MPI_CFLAGS $STARPU_CFLAGS $BLAS_CFLAGS $HWLOC_CFLAGS \
  $JANSSON_CFLAGS $LIBARCHIVE_CFLAGS $CMOCKA_CFLAGS $SIMGRID_CFLAGS $OPENCL_CFLAGS" | sed 's/ -I/ -isystem /g')])

AC_CONFIG_FILES([Makefile toroid.pc])
AC_OUTPUT
