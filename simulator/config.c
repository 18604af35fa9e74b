/* Steps do not share messages, so any of them can be replayed without the rest. */
#include "simulator/config.h"

#include <math.h>

#include "algos/layout/integers.h"
#include "algos/patterns/structured_factor.h"

/* The first and the last window's worth of steps do not show the steady rate. */
enum { MIN_WINDOWS = 3, MAX_MESSAGE_BYTES = 1 << 30 };

/* Emitting a step takes about this fraction of a message's time, even if the step is empty. */
static const double STEP_COST = 0.3;

/* Above this many messages, times are rounded to TICK_FRACTION of a rank's mean operation time. */
static const double MAX_UNROUNDED_MESSAGES = 5e5;
static const double TICK_FRACTION = 0.2;

static double count_messages(const struct simulation_config *config)
{
    return estimate_plan_cost(&config->plan, &config->machine).operations / 2 +
           STEP_COST * (double)config->steps * problem_count_ranks(&config->plan.problem);
}

/* Larger messages pipeline less well, so they are a last resort, and only while they save many. */
static void coarsen_messages(struct simulation_config *config, double max_messages)
{
    while (config->messages > max_messages &&
           2 * config->plan.message * config->plan.problem.element_size <= MAX_MESSAGE_BYTES) {
        struct simulation_config coarser = *config;
        coarser.plan.message *= 2;
        coarser.messages = count_messages(&coarser);
        if (coarser.messages > 0.8 * config->messages) {
            return;
        }
        *config = coarser;
    }
}

struct simulation_config make_simulation_config(const struct candidate *candidate,
                                                const struct machine *machine, bool overlaps,
                                                double max_messages)
{
    struct simulation_config config = {candidate->plan, machine_fill_defaults(machine),
                                       .overlaps = overlaps};
    config.steps = config.all_steps = plan_count_steps(&config.plan);
    config.slots = overlaps ? config.plan.window_size : 1;
    const struct method *method = config.plan.method;
    config.window = max64(config.slots, method->count_panel_steps != nullptr
                                            ? method->count_panel_steps(&config.plan.problem)
                                            : 1);
    config.messages = count_messages(&config);
    const double min_fraction = MIN_WINDOWS * (double)config.window / fmax(1, (double)config.steps);
    coarsen_messages(&config, max_messages / fmin(1, min_fraction));
    if (config.messages > max_messages) {
        const double windows =
            max_messages / config.messages * (double)config.steps / (double)config.window;
        config.steps = min64(config.steps, max64(MIN_WINDOWS, (int64_t)windows) * config.window);
        config.messages *= (double)config.steps / (double)config.all_steps;
    }
    const double operations =
        candidate->estimate.operations / problem_count_ranks(&config.plan.problem);
    config.tick = config.messages > MAX_UNROUNDED_MESSAGES
                      ? TICK_FRACTION * candidate->estimate.seconds / operations
                      : 0;
    return config;
}

/* Samples whole windows evenly, since the later steps of some methods are smaller. */
int64_t config_get_step(const struct simulation_config *config, int64_t number)
{
    if (config->steps == config->all_steps) {
        return number;
    }
    const int64_t window = number / config->window;
    const int64_t windows = config->steps / config->window;
    const double skipped_steps = (double)(config->all_steps - config->steps);
    return number + (int64_t)(skipped_steps * ((double)window + 0.5) / (double)windows);
}

double config_extrapolate_seconds(const struct simulation_config *config, const double *step_ends)
{
    const double replayed = config->steps > 0 ? step_ends[config->steps - 1] : 0;
    if (config->steps == config->all_steps) {
        return replayed;
    }
    if (is_solve(&config->plan.problem)) {
        /* A solve has no steady rate. Its first window also receives A's panels for later steps,
         * which then wait only for each other, and so are faster than the mean. */
        return replayed * (double)config->all_steps / (double)config->steps;
    }
    const int64_t first = config->window - 1;
    const int64_t last = config->steps - config->window - 1;
    const double rate = (step_ends[last] - step_ends[first]) / (double)(last - first);
    return replayed + rate * (double)(config->all_steps - config->steps);
}
