/* Toroid: distributed dense linear algebra as dataflow.
 *
 * A collective function is called by every rank of its context, in the same order and with the
 * same arguments apart from pointers and leading dimensions. It succeeds or fails on all of them,
 * with one status and one message, also if they call different functions that take that context. A
 * local one blocks only if it says that it waits. Call the library from one thread at a time.
 *
 * A rank that passes a NULL context reaches the others through the context of a matrix argument,
 * or else through its only context. With no matrix and several contexts it cannot know which ranks
 * are waiting: it fails alone, and they do not return. The same holds for MPI_COMM_NULL.
 *
 * Indices start at 0 and storage is column-major. In option and layout structures, a field left
 * zero takes its default. */
#ifndef TOROID_H
#define TOROID_H

#include <mpi.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum toroid_status {
    TOROID_SUCCESS = 0,
    TOROID_ERROR_ARGUMENT, /* invalid, or not the same on all ranks */
    TOROID_ERROR_MEMORY,
    TOROID_ERROR_FILE,
    TOROID_ERROR_STATE, /* MPI, StarPU or Toroid is not in a state that allows the call */
} toroid_status;

typedef enum toroid_precision {
    TOROID_FLOAT = 's',
    TOROID_DOUBLE = 'd',
    TOROID_COMPLEX_FLOAT = 'c',
    TOROID_COMPLEX_DOUBLE = 'z',
} toroid_precision;

typedef enum toroid_transpose {
    TOROID_NO_TRANSPOSE = 'N',
    TOROID_TRANSPOSE = 'T',
    TOROID_CONJUGATE_TRANSPOSE = 'C',
} toroid_transpose;

/* Whether a symmetric or triangular matrix is the left or the right factor. */
typedef enum toroid_side {
    TOROID_LEFT = 'L',
    TOROID_RIGHT = 'R',
} toroid_side;

/* The triangle of a matrix that is referenced, with the diagonal. */
typedef enum toroid_uplo {
    TOROID_LOWER = 'L',
    TOROID_UPPER = 'U',
    TOROID_GENERAL = 'G', /* the whole matrix; only for toroid_laset */
} toroid_uplo;

typedef enum toroid_diag {
    TOROID_NON_UNIT = 'N',
    TOROID_UNIT = 'U', /* the diagonal counts as ones, whatever it holds */
} toroid_diag;

/* Rounded to the precision of the matrices. With real matrices `imaginary` must be zero. */
typedef struct toroid_scalar {
    double real, imaginary;
} toroid_scalar;

static inline toroid_scalar toroid_real(double value)
{
    toroid_scalar scalar = {value, 0};
    return scalar;
}

/* These read and write one element of an array in any precision. */
static inline toroid_scalar toroid_element_get(toroid_precision precision, const void *array,
                                               int64_t index)
{
    const float *floats = (const float *)array;
    const double *doubles = (const double *)array;
    const bool single = precision == TOROID_FLOAT || precision == TOROID_COMPLEX_FLOAT;
    if (precision == TOROID_FLOAT || precision == TOROID_DOUBLE) {
        return toroid_real(single ? floats[index] : doubles[index]);
    }
    toroid_scalar value = {single ? floats[2 * index] : doubles[2 * index],
                           single ? floats[2 * index + 1] : doubles[2 * index + 1]};
    return value;
}

static inline void toroid_element_set(toroid_precision precision, void *array, int64_t index,
                                      toroid_scalar value)
{
    const int parts = precision == TOROID_FLOAT || precision == TOROID_DOUBLE ? 1 : 2;
    for (int part = 0; part < parts; part++) {
        const double number = part == 0 ? value.real : value.imaginary;
        if (precision == TOROID_FLOAT || precision == TOROID_COMPLEX_FLOAT) {
            ((float *)array)[parts * index + part] = (float)number;
        } else {
            ((double *)array)[parts * index + part] = number;
        }
    }
}

typedef struct toroid_context toroid_context;
typedef struct toroid_matrix toroid_matrix;
typedef struct toroid_request toroid_request;

/* Local, and usable at any time. */
const char *toroid_version(void);

/* Local, and usable at any time: why this thread's latest failed call failed. */
const char *toroid_error_message(void);

/* Local, and usable at any time: the bytes of an element, or 0 if `precision` is not one. */
int toroid_element_size(toroid_precision precision);

/* Collective over `parent`; blocks. Starts StarPU on this rank's subset of the host's cores. MPI
 * must provide MPI_THREAD_SERIALIZED or more. Below MPI_THREAD_MULTIPLE, or with a sequential
 * OpenBLAS, asynchronous calls finish their work before they return. Calls nest, each with its
 * toroid_finalize; only the outermost pair does anything. */
toroid_status toroid_init(MPI_Comm parent);

/* The same, with `devices` in place of TOROID_DEVICES unless it is NULL: "auto", the default, for
 * the CPU and any real accelerator; "cpu"; "cuda" or "opencl" for all that such a device can do; or
 * "cpu+cuda" or "cpu+opencl" for whichever is faster. It may differ between ranks. */
toroid_status toroid_init_devices(MPI_Comm parent, const char *devices);

/* Local. What this rank computes on, such as "cpu" or "cpu+cuda: " and the first device's name. It
 * lasts until toroid_finalize, and is NULL before toroid_init. */
const char *toroid_describe_devices(void);

/* Collective over the parent; blocks. Call it before MPI_Finalize, once every context and matrix
 * has been destroyed. toroid_init may follow. */
toroid_status toroid_finalize(void);

/* Collective over the parent; these wait for all requests. Every task and transfer between the two
 * calls is recorded, and the first rank then writes them to its `path` in Chrome's trace-event
 * format. toroid_init starts a trace if TOROID_TRACE names a file; toroid_finalize stops any. */
toroid_status toroid_trace_start(const char *path);
toroid_status toroid_trace_stop(void);

typedef struct toroid_machine {
    int cores;        /* assigned to this rank */
    int workers;      /* StarPU CPU workers on this rank */
    int worker_limit; /* the maximum that these builds of StarPU and OpenBLAS allow */
    int blas_threads; /* that the program's own BLAS calls had at toroid_init */
    int host_cores, host_ranks;
    int64_t host_memory; /* bytes, within the limits of the process's cgroup */
    int starpu_version[3];
    const char *processor, *scheduler, *blas, *blas_kernel;
    const char *kernels; /* the instruction set of Toroid's kernels */
} toroid_machine;

/* Local. The strings last until toroid_finalize. */
toroid_status toroid_describe_machine(toroid_machine *machine);

/* GEMV's blocking: panels of nc rows, groups of mc columns, strips of nb rows, and nr rows at a
 * time. `distance` is the prefetch distance, in strips or in runs of four cache lines. */
typedef struct toroid_gemv_blocking {
    int nc;
    struct {
        int mc, nb, nr, distance;
    } axpy; /* for A x */
    struct {
        int mc, nr, distance;
    } dot; /* for A^T x */
} toroid_gemv_blocking;

typedef struct toroid_gemv_model {
    char processor[300];            /* the description, with every parameter filled in */
    toroid_gemv_blocking used;      /* for a large matrix */
    toroid_gemv_blocking published; /* by the formulas, before their corrections */
} toroid_gemv_model;

/* Local. The analytical model's blocking for this host if `description` is NULL. Otherwise that is
 * like "zen3" or "generic,vector=64,l2=1024", and the call is usable at any time. */
toroid_status toroid_model_gemv(const char *description, toroid_precision precision,
                                toroid_gemv_model *model);

enum { TOROID_MAX_DIMENSIONS = 24 };

typedef struct toroid_options {
    /* Default: the torus's even dimensions by its odd ones, or else the most nearly square grid. */
    int grid_rows, grid_columns;
    /* The network, its ranks numbered as by MPI_Cart_create. Default: the grid itself, which
     * puts rank r in grid row r / grid_columns. */
    int torus_dimensions, torus[TOROID_MAX_DIMENSIONS];
    /* "auto"; for products "summa", "cannon", "sd-cannon", "stationary-a", "stationary-b" or
     * "symmetric"; for sums "direct", "alltoall", "mesh" or "hypercube". The planner chooses for
     * the other kind. An operation that the method does not support fails with the reason. */
    const char *method;
    int64_t memory_limit; /* bytes of workspace for one operation on one rank */
    /* These replace the planner's nominal parameters: one rank's rate in double precision, a link's
     * gigabytes per second in each direction, and a message's latency. */
    double rank_gflops, link_gbytes, latency_us;
    /* These override the planner, and can raise the workspace above its default limit. */
    int64_t panel;         /* the panel width of one step, up to 16384 */
    int64_t message_bytes; /* the maximum message size */
    int lookahead;         /* steps in flight, up to 16 */
} toroid_options;

/* Local, and usable at any time. The next node on the planner's route from `from` to `to` in the
 * options' torus; -1 if they are equal, or not both nodes of it. */
int toroid_next_hop(const toroid_options *options, int from, int to);

/* Collective over `communicator` alone, whose ranks must all belong to the parent; blocks.
 * `options` may be NULL. The communicator may be freed afterwards. */
toroid_status toroid_context_create(MPI_Comm communicator, const toroid_options *options,
                                    toroid_context **context);

/* The same, with options by name, as in "method=summa,panel=512". They override `options`, which
 * cannot grow: later options exist only by name. The keys are the fields of toroid_options from
 * `method` on, and `cache_bytes`: a core's second-level cache, by default the smallest that the
 * ranks have, or 1 MiB in a plan query. `settings` may be NULL. */
toroid_status toroid_context_create_with(MPI_Comm communicator, const toroid_options *options,
                                         const char *settings, toroid_context **context);

/* Collective; waits for the context's requests. Its matrices can then only be destroyed. */
void toroid_context_destroy(toroid_context *context);

/* Local, but all ranks must set the same before their next operation. Without overlap, each step
 * communicates and only then computes: a control for studies of overlap, with the same results. */
void toroid_context_set_overlap(toroid_context *context, bool overlap);

typedef struct toroid_layout {
    toroid_precision precision; /* default: double */
    int64_t rows, columns;
    int64_t block_rows, block_columns; /* default: 64 */
    int64_t first_rows, first_columns; /* the first block; default: like the others */
    int source_row, source_column;     /* the grid position of the first block */
    int grid_rows, grid_columns;       /* default: the context's grid */
    int64_t tile_rows, tile_columns;   /* of local storage in one task; default: by worker count */
    /* If set, the grid lies on these of the context's ranks, listed row by row, and the others own
     * nothing. The grid's size must be given. The context keeps a copy of each distinct list. */
    const int *ranks;
    /* The column is a 1-D NumPy array. toroid_file_describe sets this, and writing honours it. */
    bool one_dimensional;
} toroid_layout;

typedef struct toroid_window {
    int64_t row, column, rows, columns;
} toroid_window;

/* Collective; blocks. The new matrix is zero-filled. */
toroid_status toroid_matrix_create(toroid_context *context, const toroid_layout *layout,
                                   toroid_matrix **matrix);

/* Collective; blocks. Uses `data`, laid out as for ScaLAPACK, in place until the matrix is
 * destroyed. `ld` is below 2^31. A rank that owns nothing may pass NULL and any `ld`. */
toroid_status toroid_matrix_wrap(toroid_context *context, const toroid_layout *layout, void *data,
                                 int64_t ld, toroid_matrix **matrix);

/* Collective; blocks. As toroid_matrix_wrap followed by a view, but with tiles that cover the
 * window alone. */
toroid_status toroid_matrix_wrap_window(toroid_context *context, const toroid_layout *layout,
                                        void *data, int64_t ld, toroid_window window,
                                        toroid_matrix **matrix);

/* Local. The view shares the matrix's storage and keeps it alive. */
toroid_status toroid_matrix_view(const toroid_matrix *matrix, toroid_window window,
                                 toroid_matrix **view);

/* Local. With the storage's last view, waits for the work on it. NULL is ignored. */
void toroid_matrix_destroy(toroid_matrix *matrix);

/* Local. For a view, the layout of the view itself. Defaults are filled in, but the tile sizes are
 * zero, and so is a first block like the others. */
toroid_layout toroid_matrix_layout(const toroid_matrix *matrix);

typedef struct toroid_local {
    void *data; /* NULL when the rank owns nothing, or the matrix is adopted */
    int64_t rows, columns, ld;
} toroid_local;

/* Local; waits for the work on the matrix. This rank's part may then be read and written until
 * the matrix is next given to an operation. */
toroid_local toroid_matrix_local(const toroid_matrix *matrix);

/* Local. The global index of a row or column of this rank's part. */
int64_t toroid_matrix_global_row(const toroid_matrix *matrix, int64_t local_row);
int64_t toroid_matrix_global_column(const toroid_matrix *matrix, int64_t local_column);

/* Collective; blocks. C = alpha op(A) op(B) + beta C, in any layouts of one precision.
 * It fails if C shares memory with A or B. With beta = 0, C is not read; with alpha = 0, A and B
 * are not. */
toroid_status toroid_gemm(toroid_context *context, toroid_transpose transpose_a,
                          toroid_transpose transpose_b, toroid_scalar alpha, const toroid_matrix *a,
                          const toroid_matrix *b, toroid_scalar beta, toroid_matrix *c);

/* Collective; blocks. C = alpha op(A) + beta C, with the same conditions. With alpha = 1 and beta =
 * 0 it is an exact redistribution or transposition. A may also be the same view as C. */
toroid_status toroid_add(toroid_context *context, toroid_transpose transpose, toroid_scalar alpha,
                         const toroid_matrix *a, toroid_scalar beta, toroid_matrix *c);

/* Collective; these block. The other Level-3 BLAS routines, with toroid_gemm's conditions. Outside
 * the triangle `uplo`, an input does not affect the result, and an output is not written. A
 * Hermitian matrix's diagonal counts as real, and is written as real. With real matrices the
 * Hermitian routines are the symmetric ones, and 'C' means 'T'.
 *
 * C = alpha op(A) op(A)^T + beta C. In herk ^T is ^H, and both scalars are real. With complex
 * matrices, `transpose` is 'N' or 'T' for a symmetric C, and 'N' or 'C' for a Hermitian one. */
toroid_status toroid_syrk(toroid_context *context, toroid_uplo uplo, toroid_transpose transpose,
                          toroid_scalar alpha, const toroid_matrix *a, toroid_scalar beta,
                          toroid_matrix *c);
toroid_status toroid_herk(toroid_context *context, toroid_uplo uplo, toroid_transpose transpose,
                          toroid_scalar alpha, const toroid_matrix *a, toroid_scalar beta,
                          toroid_matrix *c);

/* C = alpha op(A) op(B)^T + alpha op(B) op(A)^T + beta C. In her2k ^T is ^H, the second alpha is
 * conjugated, and beta is real. */
toroid_status toroid_syr2k(toroid_context *context, toroid_uplo uplo, toroid_transpose transpose,
                           toroid_scalar alpha, const toroid_matrix *a, const toroid_matrix *b,
                           toroid_scalar beta, toroid_matrix *c);
toroid_status toroid_her2k(toroid_context *context, toroid_uplo uplo, toroid_transpose transpose,
                           toroid_scalar alpha, const toroid_matrix *a, const toroid_matrix *b,
                           toroid_scalar beta, toroid_matrix *c);

/* C = alpha A B + beta C, or alpha B A + beta C, for a symmetric or Hermitian A. */
toroid_status toroid_symm(toroid_context *context, toroid_side side, toroid_uplo uplo,
                          toroid_scalar alpha, const toroid_matrix *a, const toroid_matrix *b,
                          toroid_scalar beta, toroid_matrix *c);
toroid_status toroid_hemm(toroid_context *context, toroid_side side, toroid_uplo uplo,
                          toroid_scalar alpha, const toroid_matrix *a, const toroid_matrix *b,
                          toroid_scalar beta, toroid_matrix *c);

/* B = alpha op(A) B, or alpha B op(A), for a triangular A. trsm applies the inverse of op(A), by
 * substitution. As in BLAS, a zero on the diagonal gives infinities or NaNs, and no error. */
toroid_status toroid_trmm(toroid_context *context, toroid_side side, toroid_uplo uplo,
                          toroid_transpose transpose, toroid_diag diag, toroid_scalar alpha,
                          const toroid_matrix *a, toroid_matrix *b);
toroid_status toroid_trsm(toroid_context *context, toroid_side side, toroid_uplo uplo,
                          toroid_transpose transpose, toroid_diag diag, toroid_scalar alpha,
                          const toroid_matrix *a, toroid_matrix *b);

/* toroid_add on the elements of C on and below, or on and above, its diagonal. */
toroid_status toroid_tradd(toroid_context *context, toroid_uplo uplo, toroid_transpose transpose,
                           toroid_scalar alpha, const toroid_matrix *a, toroid_scalar beta,
                           toroid_matrix *c);

/* Collective; blocks. Sets A's diagonal to beta, and the rest of the part `uplo` to alpha. */
toroid_status toroid_laset(toroid_context *context, toroid_uplo uplo, toroid_scalar alpha,
                           toroid_scalar beta, toroid_matrix *a);

/* Collective; blocks. Adds alpha to each element of A's diagonal. */
toroid_status toroid_add_diagonal(toroid_context *context, toroid_scalar alpha, toroid_matrix *a);

/* Collective; blocks. Every rank gets the sum of A's diagonal, which is a square matrix's trace. */
toroid_status toroid_diagonal_sum(toroid_context *context, const toroid_matrix *a,
                                  toroid_scalar *result);

/* Collective; blocks. y = alpha op(A) x + beta y, as toroid_gemm would, but with each vector a
 * matrix of one row or one column, and whatever the context's method. An empty x still scales y. */
toroid_status toroid_gemv(toroid_context *context, toroid_transpose transpose, toroid_scalar alpha,
                          const toroid_matrix *a, const toroid_matrix *x, toroid_scalar beta,
                          toroid_matrix *y);

/* Collective; blocks. y = A (A^H x) + shift x, for columns x and y. On a grid of one row, where
 * ranks hold whole columns, A is read from memory once. */
toroid_status toroid_normal(toroid_context *context, const toroid_matrix *a, toroid_scalar shift,
                            const toroid_matrix *x, toroid_matrix *y);

/* Collective; these block. For vectors, or matrices, of one shape and precision in any layouts:
 * y += alpha x; the sum of conj(x) y; and the Euclidean norm, free of overflow. Every rank gets
 * the result. */
toroid_status toroid_axpy(toroid_context *context, toroid_scalar alpha, const toroid_matrix *x,
                          toroid_matrix *y);
toroid_status toroid_dot(toroid_context *context, const toroid_matrix *x, const toroid_matrix *y,
                         toroid_scalar *result);
toroid_status toroid_norm(toroid_context *context, const toroid_matrix *x, double *result);

/* A row-major matrix on p ranks, padded to p w columns and p v rows, where w = ceil(columns / p)
 * and v = ceil(rows / p). Rank r's column slab is the row-major array of all p v rows of the w
 * columns from r w on, and its row slab that of all p w columns of the v rows from r v on. */
typedef struct toroid_slabs {
    toroid_precision precision; /* default: double */
    int64_t rows, columns;
    bool to_columns; /* from row slabs to column slabs, and not the other way */
} toroid_slabs;

/* Collective; blocks. Turns one kind of slab into the other by the alltoall method. The buffers
 * have p v w elements each and must not overlap. Padding is not read, and is written as zeroes. */
toroid_status toroid_exchange_slabs(toroid_context *context, const toroid_slabs *slabs,
                                    const void *input, void *output);

/* Collective; these block only while 256 of the context's requests are unfinished, or one that
 * conflicts through another wrapping of the same memory. Operations take effect in the order of
 * their submission. Errors in the operands are reported by toroid_wait. */
toroid_status toroid_gemm_async(toroid_context *context, toroid_transpose transpose_a,
                                toroid_transpose transpose_b, toroid_scalar alpha,
                                const toroid_matrix *a, const toroid_matrix *b, toroid_scalar beta,
                                toroid_matrix *c, toroid_request **request);
toroid_status toroid_add_async(toroid_context *context, toroid_transpose transpose,
                               toroid_scalar alpha, const toroid_matrix *a, toroid_scalar beta,
                               toroid_matrix *c, toroid_request **request);
toroid_status toroid_gemv_async(toroid_context *context, toroid_transpose transpose,
                                toroid_scalar alpha, const toroid_matrix *a, const toroid_matrix *x,
                                toroid_scalar beta, toroid_matrix *y, toroid_request **request);
toroid_status toroid_normal_async(toroid_context *context, const toroid_matrix *a,
                                  toroid_scalar shift, const toroid_matrix *x, toroid_matrix *y,
                                  toroid_request **request);
toroid_status toroid_syrk_async(toroid_context *context, toroid_uplo uplo,
                                toroid_transpose transpose, toroid_scalar alpha,
                                const toroid_matrix *a, toroid_scalar beta, toroid_matrix *c,
                                toroid_request **request);
toroid_status toroid_herk_async(toroid_context *context, toroid_uplo uplo,
                                toroid_transpose transpose, toroid_scalar alpha,
                                const toroid_matrix *a, toroid_scalar beta, toroid_matrix *c,
                                toroid_request **request);
toroid_status toroid_syr2k_async(toroid_context *context, toroid_uplo uplo,
                                 toroid_transpose transpose, toroid_scalar alpha,
                                 const toroid_matrix *a, const toroid_matrix *b, toroid_scalar beta,
                                 toroid_matrix *c, toroid_request **request);
toroid_status toroid_her2k_async(toroid_context *context, toroid_uplo uplo,
                                 toroid_transpose transpose, toroid_scalar alpha,
                                 const toroid_matrix *a, const toroid_matrix *b, toroid_scalar beta,
                                 toroid_matrix *c, toroid_request **request);
toroid_status toroid_symm_async(toroid_context *context, toroid_side side, toroid_uplo uplo,
                                toroid_scalar alpha, const toroid_matrix *a, const toroid_matrix *b,
                                toroid_scalar beta, toroid_matrix *c, toroid_request **request);
toroid_status toroid_hemm_async(toroid_context *context, toroid_side side, toroid_uplo uplo,
                                toroid_scalar alpha, const toroid_matrix *a, const toroid_matrix *b,
                                toroid_scalar beta, toroid_matrix *c, toroid_request **request);
toroid_status toroid_trmm_async(toroid_context *context, toroid_side side, toroid_uplo uplo,
                                toroid_transpose transpose, toroid_diag diag, toroid_scalar alpha,
                                const toroid_matrix *a, toroid_matrix *b, toroid_request **request);
toroid_status toroid_trsm_async(toroid_context *context, toroid_side side, toroid_uplo uplo,
                                toroid_transpose transpose, toroid_diag diag, toroid_scalar alpha,
                                const toroid_matrix *a, toroid_matrix *b, toroid_request **request);
toroid_status toroid_tradd_async(toroid_context *context, toroid_uplo uplo,
                                 toroid_transpose transpose, toroid_scalar alpha,
                                 const toroid_matrix *a, toroid_scalar beta, toroid_matrix *c,
                                 toroid_request **request);
toroid_status toroid_laset_async(toroid_context *context, toroid_uplo uplo, toroid_scalar alpha,
                                 toroid_scalar beta, toroid_matrix *a, toroid_request **request);
toroid_status toroid_add_diagonal_async(toroid_context *context, toroid_scalar alpha,
                                        toroid_matrix *a, toroid_request **request);

/* Local, and usable at any time. The routines of the table in order, and NULL past the last. */
const char *toroid_get_routine_name(int index);

typedef enum toroid_routine_property {
    /* By operand, with 0 to 2 for A, B and the output C. */
    TOROID_ROUTINE_OPERAND,   /* its name */
    TOROID_ROUTINE_SHAPE,     /* the rows and columns of op(operand): two of m, n, k and 1 */
    TOROID_ROUTINE_TRANSPOSE, /* the parameter that selects op; A and B may share one */
    /* C becomes the sum of the terms, such as "alpha AB", "beta C", "conj(alpha) BA'" or
     * "alpha A~C". Each multiplies op(A), op(B) or C. An apostrophe after one is its conjugate
     * transpose, a caret its transpose, and a tilde its inverse. */
    TOROID_ROUTINE_TERM,
    TOROID_ROUTINE_METHOD, /* the default first */
    /* By operand: "symmetric", "hermitian", "triangular" or "trapezoidal", of which `uplo` selects
     * the referenced triangle. "triangular" also takes `diag`. If A has a structure, `side`
     * applies: on the right, each term's factors are reversed, and A's shape is "nn". */
    TOROID_ROUTINE_STRUCTURE,
} toroid_routine_property;

/* Local, and usable at any time. NULL if the routine has no such entry, or does not exist. */
const char *toroid_get_routine_property(const char *routine, toroid_routine_property property,
                                        int index);

/* Later releases append fields, and accept every earlier `size`. */
typedef struct toroid_arguments {
    size_t size; /* sizeof(toroid_arguments) */
    const toroid_matrix *a, *b;
    toroid_matrix *c;
    toroid_scalar alpha, beta;
    toroid_transpose transpose_a, transpose_b; /* default: none; a shared one is transpose_a */
    toroid_side side;                          /* default: left */
    toroid_uplo uplo;                          /* default: lower */
    toroid_diag diag;                          /* default: not unit */
} toroid_arguments;

/* Collective. Runs any routine by name, blocking or asynchronously, with toroid_gemm's conditions.
 * Matrices, scalars, `side`, `uplo` and `diag` are ignored if the routine lacks them. The output is
 * `c`, whatever its name. */
toroid_status toroid_run(toroid_context *context, const char *routine,
                         const toroid_arguments *arguments);
toroid_status toroid_run_async(toroid_context *context, const char *routine,
                               const toroid_arguments *arguments, toroid_request **request);

/* Local. Waits for this rank's part of the request, frees it and returns its status. */
toroid_status toroid_wait(toroid_request *request);

/* Local. toroid_wait on each of `count` requests that is not NULL, which it then sets to NULL.
 * Returns the status of the first that failed, with its message. */
toroid_status toroid_wait_all(int count, toroid_request **requests);

/* Local. Waits at most `seconds` and returns whether toroid_wait would return at once. `progress`,
 * unless NULL, receives the fraction of this rank's steps that are done. */
bool toroid_test(toroid_request *request, double seconds, double *progress);

typedef struct toroid_plan {
    const char *method; /* NULL before the first operation */
    int64_t steps, panel;
    int lookahead;
    int64_t workspace_bytes; /* this rank's slots and task descriptors at their peak */
    int64_t sent_bytes;      /* by this rank */
} toroid_plan;

/* Local. The plan of the context's latest valid operation. */
toroid_plan toroid_latest_plan(const toroid_context *context);

typedef struct toroid_question {
    int ranks;
    int workers;   /* on each rank, up to 4096; default: one */
    bool one_host; /* the ranks share memory, and no link is crossed */
    toroid_options options;
    toroid_transpose transpose_a, transpose_b;
    toroid_layout a, b, c;
    bool b_is_a; /* and then `b` is unused */
    bool c_is_a; /* a sum in place, and then `c` is unused */
} toroid_question;

typedef struct toroid_offer {
    toroid_plan plan;  /* with a bound on any rank's workspace, and no sent_bytes */
    char refusal[200]; /* why the method is unsupported; empty if it can run */
    double seconds;    /* an estimate */
    double busiest_link_bytes;
    bool link_is_exact; /* and not estimated from a sample of the schedule */
} toroid_offer;

enum { TOROID_MAX_METHODS = 16 };

/* Local, and usable at any time, even without MPI. Estimates each method's cost for a product.
 * `offers` must hold TOROID_MAX_METHODS entries, and the method that would run comes first. */
toroid_status toroid_plan_gemm(const toroid_question *question, toroid_offer *offers, int *count);

/* The same for a sum, in which `b` and `transpose_b` are unused and `c_is_a` may be set. */
toroid_status toroid_plan_add(const toroid_question *question, toroid_offer *offers, int *count);

/* The same for the normal operator, with x as `b` and y as `c`. */
toroid_status toroid_plan_normal(const toroid_question *question, toroid_offer *offers, int *count);

/* The same for any routine. `settings` is as for toroid_context_create_with. */
toroid_status toroid_plan_routine(const char *routine, const toroid_question *question,
                                  const char *settings, toroid_offer *offers, int *count);

/* The same with the `side`, `uplo` and `diag` of `arguments`, whose other fields are unused. */
toroid_status toroid_plan_variant(const char *routine, const toroid_question *question,
                                  const toroid_arguments *arguments, const char *settings,
                                  toroid_offer *offers, int *count);

typedef struct toroid_cost {
    double flops;                              /* of the matrix products */
    double arithmetic_seconds, memory_seconds; /* the total time is their sum */
} toroid_cost;

/* Local, and usable at any time. The planner's estimate for a routine on one nominal core, without
 * planning it. C is m by n, and op(A) has k columns; pass 1 for k in a routine without a product.
 * All NaN for invalid arguments. */
toroid_cost toroid_estimate(const char *routine, toroid_precision precision, int64_t m, int64_t n,
                            int64_t k);

/* Collective; blocks. Sets the size and precision in `layout` to those of a NumPy or Matrix Market
 * file, which may be compressed or in an archive. Integers, booleans and text count as double
 * precision. */
toroid_status toroid_file_describe(toroid_context *context, const char *path,
                                   toroid_layout *layout);

/* Collective; blocks. Reads a file that every rank can open into a new matrix. The size is the
 * file's, and so is the precision unless `layout`, which may be NULL, sets one. */
toroid_status toroid_matrix_read(toroid_context *context, const char *path,
                                 const toroid_layout *layout, toroid_matrix **matrix);

/* Collective; blocks. Writes NumPy if `path` ends in .npy and Matrix Market if in .mtx. An existing
 * file is replaced only once the new one is complete. */
toroid_status toroid_matrix_write(toroid_context *context, const char *path,
                                  const toroid_matrix *matrix);

/* Collective; blocks. Fails now if toroid_matrix_write would be unable to start on `path`. */
toroid_status toroid_file_check_writable(toroid_context *context, const char *path);

/* Local. The precision that NumPy gives to a product of the two. */
toroid_precision toroid_promote(toroid_precision x, toroid_precision y);

#ifdef __cplusplus
}
#endif

#endif
