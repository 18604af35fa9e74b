/* toroid-simulate: plans an operation as the library would, replays it, and prints the result. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "algos/methods/methods.h"
#include "frontends/cli/option_table.h"
#include "frontends/cli/sizes.h"
#include "frontends/cli/variant.h"
#include "frontends/common/console.h"
#include "frontends/common/saving.h"
#include "runtime/planning/plan_query.h"
#include "simulator/replay.h"

/* Past this, a replay takes more than some minutes. */
static const double MAX_MESSAGES = 1e8;

/* If each rank has several peers, SimGrid recomputes every link's bandwidth at each message. */
enum { MAX_RANK_PAIRS = 4096 };

struct simulation {
    struct candidate candidate;
    struct simulation_config config;
    struct replay replay;
};

static void write_trace(FILE *stream, const void *content)
{
    const struct simulation *simulation = content;
    const struct simulation_config *config = &simulation->config;
    const struct problem *problem = &config->plan.problem;
    const struct trace_header header = {
        problem_count_ranks(problem), problem->network, .simulated = true,
        .truncated = simulation->replay.trace_is_full || config->steps < config->all_steps};
    struct chrome chrome = {.stream = stream};
    chrome_begin(&chrome, &header);
    for (int rank = 0; rank < header.ranks; rank++) {
        chrome_add_rank(&chrome, &simulation->replay.traces[rank]);
    }
    chrome_end(&chrome);
}

static void print_result(const struct simulation *simulation, const struct options *options)
{
    const struct simulation_config *config = &simulation->config;
    const struct plan *plan = &config->plan;
    const double seconds = config_extrapolate_seconds(config, simulation->replay.step_ends);
    const bool is_whole = config->steps == config->all_steps;
    const double max_link_bytes =
        simulation->replay.busiest_link_bytes *
        (is_whole ? 1 : (double)config->all_steps / (double)config->steps);
    const int64_t message = plan->message * plan->problem.element_size;
    const int64_t planned = simulation->candidate.plan.message * plan->problem.element_size;
    if (options->json) {
        json_t *result = json_pack(
            "{sb ss si sf sf sf sI sb sI sI sI sI sI}", "simulated", true, "method",
            plan->method->name, "ranks", problem_count_ranks(&plan->problem), "seconds", seconds,
            "tick_seconds", config->tick, "planned_seconds", simulation->candidate.estimate.seconds,
            "busiest_link_bytes", (json_int_t)fmin(max_link_bytes, 0x1p62), "link_is_exact",
            is_whole, "steps", (json_int_t)config->all_steps, "replayed_steps",
            (json_int_t)config->steps, "replayed_messages", (json_int_t)simulation->replay.messages,
            "message_bytes", (json_int_t)message, "planned_message_bytes", (json_int_t)planned);
        print_json(add_variant_json(result, &options->spec, make_arguments(options)));
        return;
    }
    printf("%s on %d simulated ranks: %.3g s, with %s%.2f MiB on the busiest link; the planner "
           "expects %.3g s\n",
           plan->method->name, problem_count_ranks(&plan->problem), seconds,
           is_whole ? "" : "about ", max_link_bytes / (1 << 20),
           simulation->candidate.estimate.seconds);
    if (message != planned) {
        printf("Messages were coarser: up to %" PRId64 " KiB, and not %" PRId64 ".\n",
               message >> 10, planned >> 10);
    }
    if (config->tick > 0) {
        printf("Times were rounded to %.2g us.\n", 1e6 * config->tick);
    }
    if (!is_whole) {
        printf("%" PRId64 " of the %" PRId64
               " steps were replayed, and the rest taken to go at their rate.\n",
               config->steps, config->all_steps);
    }
}

static int replay_candidate(const struct options *options, const toroid_context *context,
                            struct simulation *simulation)
{
    const double requested =
        options->messages > 0 ? options->messages : fmax(2e6, 2000.0 * context->size);
    struct simulation_config *config = &simulation->config;
    *config = make_simulation_config(&simulation->candidate, &context->planner_options.machine,
                                     options->overlap, requested);
    config->traces = options->trace != nullptr;
    if (config->messages > fmax(requested, MAX_MESSAGES)) {
        return print_error(
            "even a sample of this schedule has %.2g messages, and the limit is %.0g; "
            "raise it with --messages",
            config->messages, fmax(requested, MAX_MESSAGES));
    }

    const int64_t pairs = simulation->candidate.estimate.peers / 2 * context->size;
    if (config->plan.method == &method_direct && simulation->candidate.estimate.peers > 2 &&
        pairs > MAX_RANK_PAIRS) {
        return print_error("%" PRId64
                           " pairs of ranks would share the links at once, and the limit "
                           "is %d; try --method alltoall",
                           pairs, MAX_RANK_PAIRS);
    }
    if (!save_file(options->trace, nullptr, nullptr)) {
        return EXIT_FAILURE;
    }
    simulation->replay = replay_run(config);
    const bool saved = save_file(options->trace, write_trace, simulation);
    if (saved) {
        print_result(simulation, options);
    }
    for (int rank = 0; rank < context->size; rank++) {
        free(simulation->replay.traces[rank].events);
    }
    free(simulation->replay.traces);
    free(simulation->replay.step_ends);
    return saved ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int run_simulation(const struct options *options)
{
    toroid_question question = make_plan_query(options);
    question.one_host = false;
    if (question.ranks > MAX_SIMULATED_RANKS) {
        return print_error(
            "the torus is too large: at most %d ranks can be simulated; 'toroid plan' takes more",
            MAX_SIMULATED_RANKS);
    }
    toroid_context context;
    struct simulation simulation;
    const toroid_arguments arguments = make_arguments(options);
    const toroid_status status = plan_query_choose(options->spec.routine, &question, &arguments,
                                                   nullptr, &context, &simulation.candidate);
    return status != TOROID_SUCCESS ? get_exit_status(status)
                                    : replay_candidate(options, &context, &simulation);
}

int main(int argc, char **argv)
{
    program_name = "toroid-simulate";
    install_cleanup_handlers();
    struct options options;
    const enum parse_result parse_result = parse_options(argc, argv, COMMAND_SIMULATE, &options);
    if (!check_command_lines(&(struct command_line){argc, argv, get_long_options()})) {
        return EXIT_USAGE;
    }
    return flush_output(parse_result == PARSE_RUN ? run_simulation(&options)
                                                  : print_parse_result(parse_result, &options));
}
