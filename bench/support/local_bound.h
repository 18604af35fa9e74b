/* The communication-free bound: each core does an equal part of the work on local arrays. */
#ifndef BENCH_SUPPORT_LOCAL_BOUND_H
#define BENCH_SUPPORT_LOCAL_BOUND_H

#include "bench/support/benchmark.h"
#include "bench/support/case.h"

/* Adds the variant "limit". The case's operands must exist. */
void add_local_bound_variant(struct benchmark *benchmark, const struct benchmark_case *bench_case);

#endif
