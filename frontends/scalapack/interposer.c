/* Starts Toroid when the program starts MPI, and stops it when MPI ends.
 *
 * MPI_Init is the only call that all ranks are guaranteed to make, and the only one that can raise
 * the thread level. */
#include "frontends/scalapack/interposer.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <toroid.h>

#include "frontends/scalapack/grids.h"
#include "frontends/scalapack/imports.h"

struct interposer interposer = {.disabled_reason =
                                    "MPI was started before Toroid was loaded, or behind its back"};

/* The symbol without Fortran's underscore or the prefix of a C entry point. */
static void get_routine_name(const struct interposed_symbol *routine, char name[ROUTINE_NAME_SIZE])
{
    const char *start = strchr(routine->name, 'p');
    snprintf(name, ROUTINE_NAME_SIZE, "%.*s", (int)strcspn(start, "_"), start);
}

void log_dispatch(const struct interposed_symbol *routine, const char *arguments, int blacs_context,
                  struct dispatch_result result)
{
    char name[ROUTINE_NAME_SIZE];
    get_routine_name(routine, name);
    const struct grid grid = get_grid_info(blacs_context);
    const char *reason =
        interposer.always_handle ? "TOROID_SCALAPACK is always" : "it is large enough";
    const bool handled = result.fallback_reason == nullptr;
    if (grid.position <= 0) {
        fprintf(stderr, "toroid: %s %s %s on a %dx%d grid%s%s: %s\n", handled ? "served" : "passed",
                name, arguments, grid.size[0], grid.size[1], handled ? " by " : "",
                handled ? toroid_latest_plan(result.context).method : "",
                handled ? reason : result.fallback_reason);
    }
}

void start_call_timer(void)
{
    if (get_log_mode() == LOG_SUMMARY) {
        /* MPI_Init has already done this, unless the program bypassed it. */
        summary_start(interposer.disabled_reason);
        summary_begin_call();
    }
}

void stop_call_timer(struct interposed_symbol *routine, bool handled, double flops)
{
    if (get_log_mode() == LOG_SUMMARY) {
        if (routine->summary_row.name[0] == '\0') {
            get_routine_name(routine, routine->summary_row.name);
        }
        summary_end_call(&routine->summary_row, handled, flops);
    }
}

void *get_original_function(struct interposed_symbol *routine)
{
    if (routine->original == nullptr) {
        routine->original = dlsym(RTLD_NEXT, routine->name);
    }
    if (routine->original == nullptr) {
        fprintf(stderr, "toroid: no shared ScaLAPACK after the drop-in provides %s\n",
                routine->name);
        abort();
    }
    return routine->original;
}

static void print_library_error(const char *suffix)
{
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0) {
        fprintf(stderr, "toroid: %s%s\n", toroid_error_message(), suffix);
    }
}

static int stop_toroid(MPI_Comm self, int keyval, void *value, void *state)
{
    (void)self;
    (void)keyval;
    (void)value;
    (void)state;
    interposer.disabled_reason = "MPI is being finalized";
    grids_stop();
    if (toroid_finalize() != TOROID_SUCCESS) {
        print_library_error("");
    }
    return MPI_SUCCESS;
}

static void detect_resources(void)
{
    toroid_machine machine;
    toroid_describe_machine(&machine);
    int on_any_rank[] = {machine.blas_threads > machine.workers && machine.cores > machine.workers,
                         strcmp(toroid_describe_devices(), "cpu") != 0};
    MPI_Allreduce(MPI_IN_PLACE, on_any_rank, 2, MPI_INT, MPI_LOR, MPI_COMM_WORLD);
    interposer.has_more_blas_threads = on_any_rank[0];
    interposer.has_device = on_any_rank[1];
}

static void start_toroid(void)
{
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    /* mpirun does not pass every variable to every host. */
    struct settings settings = settings_read(rank == 0);
    MPI_Bcast(&settings, sizeof settings, MPI_BYTE, 0, MPI_COMM_WORLD);
    if (settings.mode == MODE_NEVER) {
        interposer.disabled_reason = "TOROID_SCALAPACK is never";
        return;
    }
    int starts_starpu_mpi = program_imports_starpu_mpi_init();
    MPI_Allreduce(MPI_IN_PLACE, &starts_starpu_mpi, 1, MPI_INT, MPI_LOR, MPI_COMM_WORLD);
    if (starts_starpu_mpi) {
        interposer.disabled_reason = "the program starts StarPU-MPI itself";
        return;
    }
    const toroid_status status = toroid_init(MPI_COMM_WORLD);
    if (status == TOROID_ERROR_FILE ||
        (status != TOROID_SUCCESS && getenv("TOROID_DEVICES") != nullptr)) {
        print_library_error("; all calls go to ScaLAPACK");
    }
    if (status != TOROID_SUCCESS) {
        static char cause[200];
        snprintf(cause, sizeof cause, "%s", toroid_error_message());
        interposer.disabled_reason = cause;
        return;
    }
    interposer = (struct interposer){.always_handle = settings.mode == MODE_ALWAYS};
    detect_resources();
    grids_start(&settings);
    /* MPI_Finalize deletes this attribute first, in every language binding. */
    int keyval = MPI_KEYVAL_INVALID;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, stop_toroid, &keyval, nullptr);
    MPI_Comm_set_attr(MPI_COMM_SELF, keyval, nullptr);
    MPI_Comm_free_keyval(&keyval);
}

int MPI_Init_thread(int *argc, char ***argv, int required, int *provided)
{
    /* StarPU's MPI calls never overlap the program's, but below MPI_THREAD_MULTIPLE Open MPI up to
     * 4.1.6 initializes UCX for a single thread. */
    const bool raise_level = settings_read(false).mode != MODE_NEVER;
    const int error =
        PMPI_Init_thread(argc, argv, raise_level ? MPI_THREAD_MULTIPLE : required, provided);
    if (error == MPI_SUCCESS) {
        start_toroid();
        if (get_log_mode() == LOG_SUMMARY) {
            summary_start(interposer.disabled_reason);
        }
    }
    return error;
}

int MPI_Init(int *argc, char ***argv)
{
    /* Open MPI's MPI_Init reads its level from this variable. */
    const char *level = getenv("OMPI_MPI_THREAD_LEVEL");
    int provided = 0;
    return MPI_Init_thread(argc, argv,
                           level != nullptr ? (int)strtol(level, nullptr, 10) : MPI_THREAD_SINGLE,
                           &provided);
}

/* Open MPI's Fortran bindings call PMPI directly. In mpi_f08, `error` is optional. */
void mpi_init_(MPI_Fint *error);
void mpi_init_thread_(const MPI_Fint *required, MPI_Fint *provided, MPI_Fint *error);
extern typeof(mpi_init_) mpi_init_f08_ __attribute__((alias("mpi_init_")));
extern typeof(mpi_init_thread_) mpi_init_thread_f08_ __attribute__((alias("mpi_init_thread_")));

void mpi_init_(MPI_Fint *error)
{
    const int result = MPI_Init(nullptr, nullptr);
    if (error != nullptr) {
        *error = result;
    }
}

void mpi_init_thread_(const MPI_Fint *required, MPI_Fint *provided, MPI_Fint *error)
{
    const int result = MPI_Init_thread(nullptr, nullptr, *required, provided);
    if (error != nullptr) {
        *error = result;
    }
}
