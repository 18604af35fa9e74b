/* The side, triangle and diagonal that a call selects. */
#ifndef RUNTIME_PLANNING_VARIANT_H
#define RUNTIME_PLANNING_VARIANT_H

#include "algos/schedule/problem.h"
#include "runtime/base/status.h"

/* A call's choices as the user gave them. */
struct variant {
    toroid_side side;
    toroid_uplo uplo;
    toroid_diag diag;
};

/* Copies `given`, of any release's size, and fills in the defaults. */
toroid_status read_arguments(const toroid_arguments *given, toroid_arguments *arguments);

/* Checks and applies the choices that the problem's routine has. */
toroid_status apply_variant(struct problem *problem, struct variant variant);

#endif
