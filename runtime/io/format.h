/* The interface that each file format implements. */
#ifndef RUNTIME_IO_FORMAT_H
#define RUNTIME_IO_FORMAT_H

#include "runtime/io/file.h"
#include "runtime/objects/matrix.h"

enum symmetry { SYMMETRY_GENERAL, SYMMETRY_SYMMETRIC, SYMMETRY_SKEW, SYMMETRY_HERMITIAN };

struct header {
    int64_t rows, columns;
    toroid_precision precision;
    int64_t data_offset;
    struct {
        char kind; /* NumPy's letter: f, c, i, u or b */
        int item_size;
        bool swapped, row_major, one_dimensional;
    } npy;
    struct {
        bool coordinate;
        bool is_vector;       /* there is no column count, and no column index */
        bool stores_diagonal; /* for an array whose symmetry is not general */
        int value_count;      /* per line: 0 for a pattern, 2 if complex */
        enum symmetry symmetry;
        int64_t entries;
        int64_t max_entries; /* includes the optional diagonal of a skew-symmetric array */
        int64_t line_count;  /* before the data */
    } market;
};

/* Headers are read locally; data is read and written collectively. */
struct format {
    const char *suffix;
    toroid_status (*read_header)(struct file *file, struct header *header);
    toroid_status (*read)(struct file *file, const struct header *header, toroid_matrix *matrix);
    toroid_status (*write)(struct file *file, const toroid_matrix *matrix);
};

#endif
