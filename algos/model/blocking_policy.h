/* How a routine chooses a plan's partitions, panel and window size, alike on all ranks. */
#ifndef ALGOS_MODEL_BLOCKING_POLICY_H
#define ALGOS_MODEL_BLOCKING_POLICY_H

#include "algos/model/machine.h"
#include "algos/schedule/plan.h"

enum { MAX_WINDOW_SIZE = 16, DEFAULT_WINDOW_SIZE = 3 };
enum { MAX_PANEL_WIDTH = 1 << 14, MAX_STEP_MESSAGES = 1 << 15 };
enum { MAX_STEP_TILES = 1 << 15 }; /* bounds a step's operations when tiles are tiny */
enum { MAX_SLOT_BYTES = 1 << 30 }; /* keeps every segment under 2 GiB */

/* Zero or NULL leaves a choice to the planner. */
struct planner_options {
    const struct method *method; /* applies to the routines that list one of its name */
    int64_t panel, message_bytes, memory_limit;
    int window_size;
    struct machine machine;
};

struct blocking_policy {
    /* Sets the fastest sizes. The plan starts with one partition, and a panel width of 1. */
    void (*choose)(struct plan *plan, const struct planner_options *options);
    /* Makes the cheapest reduction of the workspace. False if there is none. */
    bool (*shrink)(struct plan *plan, const struct planner_options *options);
    /* The default workspace limit: a fraction of a rank's operands, with a minimum in bytes. */
    double limit_fraction, min_limit;
};

/* For updates by panel or by tile, for elementwise routines, and for an A with a structure. */
extern const struct blocking_policy gemm_blocking, geadd_blocking, structured_blocking;

/* Sets the user's size, or else one that overlaps communication and is at least `min`. */
void set_window_size(struct plan *plan, const struct planner_options *options, int min);

/* Decrements the window size, unless it is `min` or the user's. Returns whether it did. */
bool shrink_window(struct plan *plan, const struct planner_options *options, int min);

/* Shortens the partitions until their run lists are short. */
void limit_partition_length(struct plan *plan, const struct machine *machine);

/* Returns the partition length on `dim` that amortizes a step of a thin problem, or else zero. */
int64_t get_thin_partition_length(const struct plan *plan, const struct machine *machine, int dim);

/* The method's fastest panel width, or zero if that depends on the blocking. */
int64_t method_get_panel_width(const struct method *method, const struct problem *problem);

#endif
