/* The operations that the commands run: the library's routines, and presets of them. */
#ifndef FRONTENDS_CLI_OPERATION_TABLE_H
#define FRONTENDS_CLI_OPERATION_TABLE_H

enum { INDEX_A, INDEX_B, INDEX_C, MATRIX_COUNT };

/* Options apply to an operation, or not, by these bits. */
enum operation_trait {
    /* From the routine table. */
    HAS_TRANS = 1 << 0,
    HAS_TRANS_A = 1 << 1,
    HAS_TRANS_B = 1 << 2,
    HAS_ALPHA = 1 << 3,
    HAS_BETA = 1 << 4,
    HAS_PRODUCT = 1 << 5,
    IS_COMPUTE_BOUND = 1 << 6, /* it has a product, and C is not a vector */
    IS_SUM = 1 << 7,           /* it has an input, and no product */
    HAS_TWO_MATRICES = 1 << 8, /* it has A and B, and neither is a vector */
    SHARES_TRANS = 1 << 9,     /* --trans selects op(B) too */
    HAS_SIDE = 1 << 10,
    HAS_UPLO = 1 << 11,
    HAS_DIAG = 1 << 12,
    INVERTS_A = 1 << 13,
    /* From presets. */
    ALWAYS_TRANSPOSES = 1 << 14,
    DOUBLES_BLOCK = 1 << 15, /* of the result, by default */
    HAS_SHIFT = 1 << 16,     /* alpha by another name */
    PREFERS_ONE_GRID_ROW = 1 << 17,
};

/* See TOROID_ROUTINE_STRUCTURE. */
enum matrix_structure {
    MATRIX_GENERAL,
    MATRIX_SYMMETRIC,
    MATRIX_HERMITIAN,
    MATRIX_TRIANGULAR,
    MATRIX_TRAPEZOIDAL
};

struct operation_spec {
    const char *name, *routine;
    unsigned traits;
    const char *shapes[MATRIX_COUNT]; /* NULL for an operand that the routine lacks */
    enum matrix_structure structures[MATRIX_COUNT];
    int main_operand;        /* the first with the most distinct extents */
    char extents[4];         /* the letters of the shapes, in the order m, n, k */
    const char *size_format; /* of --size */
    char methods[200];       /* separated by a comma and a space */
};

/* These return false if there is no such operation. */
bool get_operation_spec(int index, struct operation_spec *spec);
bool find_operation_spec(const char *name, struct operation_spec *spec);

/* Whether the method exists, but for other operations only. */
bool operation_lacks_method(const struct operation_spec *spec, const char *method);

/* Returns the names of the operations that have all of `traits`, separated by a comma and a space,
 * in static storage. */
const char *list_operation_names(unsigned traits);

/* Returns the first of the factors A, B and C in a part of a TOROID_ROUTINE_TERM, or NULL. */
const char *find_factor(const char *term);

#endif
