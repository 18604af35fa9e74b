/* The variants of bench/compare that run a case in Toroid or in a PBLAS library. All are
 * collective, need the case's operands, and abort if there are already MAX_VARIANTS variants. */
#ifndef BENCH_SUPPORT_VARIANTS_H
#define BENCH_SUPPORT_VARIANTS_H

#include "bench/support/benchmark.h"
#include "bench/support/pblas_calls.h"

/* Wraps the operands in a new context with `options`. */
void add_toroid_variant(struct benchmark *benchmark, const toroid_options *options,
                        bool is_asynchronous);

/* If `variant` is Toroid's, appends the method of its latest run to its name. */
void append_method_name(struct variant *variant);

/* Adds ScaLAPACK's function, and any preloaded function that interposes it. */
void add_scalapack_variants(struct benchmark *benchmark, const struct pblas_convention *convention);

/* The library at `path` binds to its own dependencies first, so it may have its own BLACS and BLAS.
 * It must use the process's MPI. */
void add_peer_variant(struct benchmark *benchmark, const struct pblas_convention *convention,
                      const char *path);

#endif
