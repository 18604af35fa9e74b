/* Access to a matrix's local elements, in any precision. */
#ifndef FRONTENDS_CLI_ELEMENTS_H
#define FRONTENDS_CLI_ELEMENTS_H

#include <toroid.h>

static inline bool is_single(toroid_precision precision)
{
    return precision == TOROID_FLOAT || precision == TOROID_COMPLEX_FLOAT;
}

static inline bool is_real(toroid_precision precision)
{
    return precision == TOROID_FLOAT || precision == TOROID_DOUBLE;
}

/* The diagonal belongs to both triangles, and every element to TOROID_GENERAL. */
static inline bool is_in_triangle(toroid_uplo uplo, int64_t row, int64_t column)
{
    return uplo == TOROID_LOWER ? row >= column : uplo == TOROID_GENERAL || row <= column;
}

enum { ROW_BATCH_SIZE = 1024 };

/* A batch of local rows with their global indices, computed once for all columns. */
struct row_batch {
    int64_t first, count, global[ROW_BATCH_SIZE];
};

/* Advances a batch that was zero-initialized. Returns false after the last local row. */
bool next_row_batch(const toroid_matrix *matrix, const toroid_local *local,
                    struct row_batch *batch);

static inline toroid_scalar get_local_element(toroid_precision precision, const toroid_local *local,
                                              int64_t row, int64_t column)
{
    return toroid_element_get(precision, local->data, row + column * local->ld);
}

static inline uint64_t mix_bits(uint64_t bits)
{
    bits = (bits ^ bits >> 32) * 0x9E3779B97F4A7C15U;
    return bits ^ bits >> 29;
}

/* Returns a value in [-1, 1) that depends only on the arguments. */
double get_random_element(int seed, int64_t row, int64_t column);

/* The result does not depend on the process grid or the block size. */
void fill_random(const toroid_matrix *matrix, int seed);

/* Collective. */
bool has_real_diagonal(const toroid_matrix *matrix);

/* Rescales a square matrix from fill_random, so that both of its triangles are well conditioned,
 * with its own diagonal and with a unit one. */
void make_well_conditioned(const toroid_matrix *matrix);

#endif
