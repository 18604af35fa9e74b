/* The blocking of a column-major matrix in the GEMV kernels, as computed by the model. */
#ifndef ALGOS_LAYOUT_BLOCKING_H
#define ALGOS_LAYOUT_BLOCKING_H

/* The largest column group that the kernels unroll. */
enum { MAX_COLUMN_GROUP = 8 };

/* Rows are counted in elements. A distance of zero leaves prefetching to the hardware. */
struct blocking {
    int panel; /* Nc: rows for which a vector stays in the second-level cache */
    struct {
        int width;    /* Nr: rows in one instruction */
        int strip;    /* Nb: rows of y that are held in registers */
        int group;    /* Mc: columns added to a strip before it is stored */
        int distance; /* D: strips prefetched ahead */
    } axpy;
    struct {
        int width;    /* Nr: rows in a column's accumulators */
        int group;    /* Mc: columns that are summed together */
        int distance; /* D: groups of four cache lines prefetched ahead */
    } dot;
};

#endif
