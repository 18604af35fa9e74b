/* The in-memory form of a trace, common to both readers. */
#ifndef REPORT_TIMELINE_H
#define REPORT_TIMELINE_H

#include "frontends/common/console.h"

enum { MAX_RANKS = 1 << 20, MAX_WORKERS = 1000 };

/* A task, or a transfer from when both endpoints were ready until its completion. */
struct span {
    double begin, end;       /* seconds */
    int64_t operation, step; /* -1 if unknown */
    int64_t bytes;
    int context;
    int rank;   /* that ran the task, or received the transfer */
    int track;  /* the task's worker, or the sender */
    int kernel; /* -1 for a transfer */
    int tile[2];
    char operand; /* the matrix that contains the tile, or 0 */
};

/* The JSON objects map names to indices, in insertion order. */
struct timeline {
    const char *path;
    int ranks;
    toroid_options network; /* only the torus fields are set, if known */
    int *rank_map;          /* indexed by node; nullptr for the identity */
    bool simulated, truncated;
    json_t *workers; /* an array of one object for each rank */
    json_t *kernels, *methods;
    struct span *spans;
    size_t count, capacity;
    char error_message[200]; /* set by timeline_reject */
};

static inline bool span_is_task(const struct span *span)
{
    return span->kernel >= 0;
}

void timeline_init(struct timeline *timeline, const char *path);
void timeline_free(struct timeline *timeline);

/* Sets the error message, and returns false. */
[[gnu::format(printf, 2, 3)]] bool timeline_reject(struct timeline *timeline, const char *format,
                                                   ...);

/* On invalid input, these call timeline_reject and return false or -1. */
bool timeline_add_rank(struct timeline *timeline, int64_t rank);
int timeline_add_worker(struct timeline *timeline, int64_t rank, const char *name);
bool timeline_add_span(struct timeline *timeline, const struct span *span);
bool timeline_set_torus(struct timeline *timeline, const toroid_options *network);

/* Returns the index of `name` in `names`, adding it if it is new. */
int intern_name(json_t *names, const char *name);

/* Returns the names as an array, in index order. */
json_t *list_names(json_t *names);

/* Returns a JSON string in which '?' replaces each unprintable byte. */
json_t *make_printable(const char *text);

#endif
