/* Uniform and random problems for schedule tests. */
#ifndef TESTS_SUPPORT_PROBLEMS_H
#define TESTS_SUPPORT_PROBLEMS_H

#include "algos/methods/methods.h"
#include "algos/model/resource_usage.h"
#include "algos/routines/table.h"

struct grid make_torus_grid(struct torus torus);
struct problem make_uniform_gemm(struct grid grid, const int64_t *mnk, int64_t block);

/* Of any routine, layout and transposition; with `same_inputs`, A times its transpose. */
struct problem draw_small_problem(uint64_t *rng, struct grid grid, int max_size, bool same_inputs);

/* Keeps the sizes, and may change the grid. */
void randomize_layout(uint64_t *rng, struct view *view);

/* In a random variant of the routine, with extents from 1 to `max_size`. */
struct problem draw_routine_problem(uint64_t *rng, const struct routine *routine, struct grid grid,
                                    int max_size);

/* C is m by n. */
struct problem make_uniform_transposition(struct grid grid, int64_t m, int64_t n, int64_t block);

/* In place or not; with `is_routable`, a transposition that store-and-forward methods support. */
struct problem draw_geadd_problem(uint64_t *rng, struct grid grid, int max_size, bool is_routable);

/* GEMV into a column or a row of m, or the normal operator. */
struct problem draw_vector_problem(uint64_t *rng, struct grid grid, int64_t m, int64_t k);

/* The resource usage of the rank's whole schedule. */
struct resource_usage measure_usage(const struct plan *plan, int rank);

#endif
