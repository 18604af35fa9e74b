/* What is replayed: the planner's plan, or a sample of it if that would take too long. */
#ifndef SIMULATOR_CONFIG_H
#define SIMULATOR_CONFIG_H

#include "algos/planner/planner.h"

enum { MAX_SIMULATED_RANKS = 8192 };

struct simulation_config {
    struct plan plan;       /* perhaps with larger messages than planned */
    struct machine machine; /* with all defaults filled in */
    int64_t steps, all_steps;
    int64_t window; /* steps that are replayed together: those in flight, or a whole partition */
    int slots;
    double messages; /* an estimate for these steps */
    double tick;     /* to which times are rounded, in seconds; zero in a small replay */
    bool overlaps, traces;
};

/* Samples steps and then enlarges messages, to approach `max_messages`. */
struct simulation_config make_simulation_config(const struct candidate *candidate,
                                                const struct machine *machine, bool overlaps,
                                                double max_messages);

/* The index in the schedule of the `number`th replayed step. */
int64_t config_get_step(const struct simulation_config *config, int64_t number);

/* The time for all steps, from when each of the replayed ones ended. */
double config_extrapolate_seconds(const struct simulation_config *config, const double *step_ends);

#endif
