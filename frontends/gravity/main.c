/* toroid-gravity: computes the field of a density interface, or inverts a field for the depths. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "frontends/common/console.h"
#include "frontends/common/values.h"
#include "frontends/gravity/distributed.h"
#include "frontends/gravity/options.h"
#include "frontends/gravity/results.h"
#include "frontends/gravity/survey_reader.h"

struct run {
    const struct options *options;
    struct survey input;
    struct distributed_solver solver;
    struct interface interface;
    double *field;
    json_t *report;
};

static void print_progress(const struct run *run, const struct progress *progress, double seconds)
{
    if (is_root_rank()) {
        FILE *stream = run->options->json ? stderr : stdout;
        fprintf(stream,
                "iteration %" PRId64 ": misfit %.4e after %" PRId64 " inner iterations, %.3g s\n",
                progress->iterations, progress->misfit, progress->inner_iterations, seconds);
        fflush(stream);
    }
}

static int report_stop_reason(const struct run *run, const struct progress *progress)
{
    const struct lattice *lattice = &run->input.lattice;
    if (run->solver.status != TOROID_SUCCESS) {
        return get_exit_status(run->solver.status);
    }
    const struct solver_options *solver_options = &run->options->solver_options;
    switch (progress->stop_reason) {
    case STOP_CONVERGED:
        return EXIT_SUCCESS;
    case STOP_NONPOSITIVE_DEPTH:
        return print_error(
            "in iteration %" PRId64 " the depth reached zero at (%.10g, %.10g); check "
            "--depth %g and --density-contrast %g, or try --alpha above %g or --step "
            "below %g",
            progress->iterations, lattice_get_coordinate(lattice, X, progress->failed_cell_index),
            lattice_get_coordinate(lattice, Y, progress->failed_cell_index), run->options->depth,
            run->options->contrast, solver_options->alpha, solver_options->step_length);
    case STOP_MAX_ITERATIONS:
        return print_error("did not converge: the misfit is %.3g after --max-iterations %" PRId64
                           "; --tolerance is %g, and must be above the data's relative noise",
                           progress->misfit, progress->iterations, solver_options->tolerance);
    default:
        return print_error("did not converge: the misfit is %g in iteration %" PRId64
                           "; check that the field is in mGal, and --density-contrast %g in g/cm^3",
                           progress->misfit, progress->iterations, run->options->contrast);
    }
}

static double compute_example_error(const struct run *run)
{
    double squares[2] = {0, 0};
    for (int64_t i = 0; i < lattice_count_cells(&run->input.lattice); i++) {
        squares[0] += pow(run->interface.depths[i] - run->input.values[i], 2);
        squares[1] += pow(run->input.values[i], 2);
    }
    return sqrt(squares[0] / squares[1]);
}

static int run_inversion(struct run *run)
{
    struct inversion inversion = {&run->interface, run->field, &run->solver.solver_ops,
                                  .solver_options = run->options->solver_options};
    const struct progress *progress = &inversion.progress;
    json_t *counts = json_array();
    const double start = MPI_Wtime();
    inversion_advance(&inversion);
    while (progress->stop_reason == STOP_NONE && run->solver.status == TOROID_SUCCESS) {
        inversion_advance(&inversion);
        json_array_append_new(counts, json_integer(progress->inner_iterations));
        if (progress->stop_reason != STOP_NONPOSITIVE_DEPTH) {
            print_progress(run, progress, MPI_Wtime() - start);
        }
    }
    free(inversion.misfit);
    json_object_set_new(run->report, "seconds", json_real(MPI_Wtime() - start));
    json_object_set_new(run->report, "inner_iterations", counts);
    json_object_set_new(run->report, "misfit", json_real(progress->misfit));
    if (run->options->example_extent > 0) {
        json_object_set_new(run->report, "error", json_real(compute_example_error(run)));
    }
    if (run->options->example_extent > 0 && !run->options->json && is_root_rank()) {
        printf("The depths differ from the true ones by %.4e of their norm.\n",
               compute_example_error(run));
    }
    return report_stop_reason(run, progress);
}

/* Loads the input as the field to invert, or else as depths, whose field it computes. */
static int init_model(struct run *run)
{
    const struct options *options = run->options;
    const int64_t size = lattice_count_cells(&run->input.lattice);

    const struct lattice lattice_km = convert_lattice_to_km(&run->input);
    run->interface = interface_create(&lattice_km, options->depth, options->contrast);
    run->field = allocate_zeroed(size, sizeof(double));
    if (run->input.values == nullptr) {
        run->input.values = allocate_zeroed(size, sizeof(double));
        fill_example_depths(&run->interface, run->input.values);
    }
    double *destination =
        options->is_inversion && options->example_extent == 0 ? run->field : run->interface.depths;
    for (int64_t i = 0; i < size; i++) {
        destination[i] = run->input.values[i];
    }
    if (destination == run->field) {
        return EXIT_SUCCESS;
    }
    interface_compute_field(&run->interface, run->field);
    bool is_finite = true;
    for (int64_t i = 0; i < size; i++) {
        is_finite = is_finite && isfinite(run->field[i]);
        run->interface.depths[i] = options->is_inversion ? options->depth : run->input.values[i];
    }
    return is_finite
               ? EXIT_SUCCESS
               : print_error(
                     "the field is not finite; check that the depths and --depth %g are in km",
                     options->depth);
}

static int save_results(const struct run *run)
{
    const struct options *options = run->options;
    const bool is_csv = options->output_path != nullptr && has_suffix(options->output_path, ".csv");
    const struct results results = {run->input.lattice,    run->input.unit, run->field,
                                    run->interface.depths, options->depth,  options->is_inversion,
                                    is_csv ? ',' : ' '};
    return save_file(options->output_path, write_table, &results) &&
                   save_file(options->image_path, write_image, &results)
               ? EXIT_SUCCESS
               : EXIT_FAILURE;
}

static int run_command(struct run *run)
{
    const struct options *options = run->options;
    const struct lattice *lattice = &run->input.lattice;
    if (options->example_extent > 0) {
        run->input.lattice = make_example_lattice(options->example_extent);
        run->input.unit = UNIT_KILOMETRE;
    }
    const struct survey_source source = {options->input_path, !options->is_inversion, options->unit,
                                         options->depth};
    if (!save_file(options->output_path, nullptr, nullptr) ||
        !save_file(options->image_path, nullptr, nullptr) ||
        (options->example_extent == 0 && !survey_read(&source, &run->input))) {
        return EXIT_FAILURE;
    }
    run->report =
        json_pack("{s[II]}", "grid", (json_int_t)lattice->count[X], (json_int_t)lattice->count[Y]);
    if (options->is_inversion) {
        run->solver = distributed_create(lattice_count_cells(lattice), options->precision);
    }
    if (run->solver.status != TOROID_SUCCESS) {
        return print_error("the Jacobian of a %" PRId64 "x%" PRId64 " grid: %s%s",
                           lattice->count[X], lattice->count[Y], toroid_error_message(),
                           options->precision == TOROID_DOUBLE ? "; --jacobian single needs half"
                                                               : "");
    }
    int status = init_model(run);
    status = status == EXIT_SUCCESS && options->is_inversion ? run_inversion(run) : status;
    status = status == EXIT_SUCCESS ? save_results(run) : status;
    if (status == EXIT_SUCCESS && options->json) {
        print_json(json_incref(run->report));
    }
    return status;
}

/* Collective. It must precede toroid_init, after which TOROID_TRACE is written even on failure. */
static bool check_output_paths(const struct options *options)
{
    const struct path_argument paths[] = {{"the input", options->input_path},
                                          {"-o", options->output_path},
                                          {"--picture", options->image_path},
                                          get_trace_argument(nullptr)};
    for (size_t output = 1; output < sizeof paths / sizeof *paths; output++) {
        for (size_t other = 0; other < output; other++) {
            if (!check_distinct_files(paths[output], paths[other])) {
                return false;
            }
        }
    }
    return true;
}

int main(int argc, char **argv)
{
    start_mpi();
    install_cleanup_handlers();
    program_name = "toroid-gravity";
    struct options options;
    int status = parse_options(argc, argv, &options);
    if (status == CONTINUE_RUN && !check_output_paths(&options)) {
        status = EXIT_FAILURE;
    }
    if (status == CONTINUE_RUN &&
        (status = get_exit_status(toroid_init(MPI_COMM_WORLD))) == EXIT_SUCCESS) {
        struct run run = {.options = &options};
        warn_about_idle_cores(stderr);
        status = run_command(&run);
        distributed_destroy(&run.solver);
        interface_destroy(&run.interface);
        json_decref(run.report);
        free(run.field);
        free(run.input.values);
        status = get_exit_status(toroid_finalize()) != EXIT_SUCCESS ? EXIT_FAILURE : status;
    }
    MPI_Finalize();
    return status;
}
