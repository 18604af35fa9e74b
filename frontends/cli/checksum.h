/* A bitwise check of operations that only copy elements. */
#ifndef FRONTENDS_CLI_CHECKSUM_H
#define FRONTENDS_CLI_CHECKSUM_H

#include <toroid.h>

/* Collective. Covers the elements of op(matrix) inside, or else outside, the triangle `uplo`. The
 * result does not depend on the layout. */
uint64_t compute_checksum(const toroid_matrix *matrix, toroid_transpose transpose, toroid_uplo uplo,
                          bool is_inside);

#endif
