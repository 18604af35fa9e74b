/* toroid info: the hardware, libraries and GEMV model of rank 0. */
#include <stdlib.h>
#include <string.h>

#include "frontends/cli/commands.h"
#include "frontends/common/console.h"

struct system_info {
    toroid_machine machine;
    toroid_layout layout;
    char starpu[40], mpi[MPI_MAX_LIBRARY_VERSION_STRING];
    json_t *torus;
    toroid_precision precision;
    toroid_gemv_model model;
};

static void print_blocking(const char *title, const toroid_gemv_blocking *blocking)
{
    printf("  %-11s%7d %8d %3d %4d %2d %7d %3d %2d\n", title, blocking->nc, blocking->axpy.nr,
           blocking->axpy.nb, blocking->axpy.mc, blocking->axpy.distance, blocking->dot.nr,
           blocking->dot.mc, blocking->dot.distance);
}

static json_t *make_blocking_json(const toroid_gemv_blocking *blocking)
{
    return json_pack("{si s{si si si si} s{si si si}}", "nc", blocking->nc, "axpy", "nr",
                     blocking->axpy.nr, "nb", blocking->axpy.nb, "mc", blocking->axpy.mc,
                     "distance", blocking->axpy.distance, "dot", "nr", blocking->dot.nr, "mc",
                     blocking->dot.mc, "distance", blocking->dot.distance);
}

static void print_text(const struct system_info *info)
{
    const toroid_machine *machine = &info->machine;
    printf("Toroid    %s\n", toroid_version());
    printf("Ranks     %d, in a %dx%d grid on a ", get_world_size(), info->layout.grid_rows,
           info->layout.grid_columns);
    for (size_t i = 0; i < json_array_size(info->torus); i++) {
        printf("%s%lld", i > 0 ? "x" : "", json_integer_value(json_array_get(info->torus, i)));
    }
    printf(" torus\nHost      %s; cores: %d; ranks: %d; %.1f GiB\n", machine->processor,
           machine->host_cores, machine->host_ranks, (double)machine->host_memory / (1 << 30));
    printf("StarPU    %s; scheduler %s; CPU workers on each rank: %d (this build allows %d)\n",
           info->starpu, machine->scheduler, machine->workers, machine->worker_limit);
    printf("OpenBLAS  %s kernel; %s\n", machine->blas_kernel, machine->blas);
    printf("Devices   %s\n", toroid_describe_devices());
    printf("MPI       %s\n", info->mpi);
    printf("Kernels   %s\nGEMV      for %s\n", machine->kernels, info->model.processor);
    printf("  precision %c     Nc  axpy Nr  Nb   Mc  D  dot Nr  Mc  D\n", info->precision);
    print_blocking("used", &info->model.used);
    print_blocking("published", &info->model.published);
    warn_about_idle_cores(stdout);
}

static json_t *make_info_json(const struct system_info *info)
{
    const toroid_machine *machine = &info->machine;
    return json_pack(
        "{ss ss si s[ii] sO ss si si sI ss ss si si ss ss ss ss s{ss so so}}", "version",
        toroid_version(), "devices", toroid_describe_devices(), "ranks", get_world_size(), "grid",
        info->layout.grid_rows, info->layout.grid_columns, "torus", info->torus, "processor",
        machine->processor, "host_cores", machine->host_cores, "host_ranks", machine->host_ranks,
        "host_memory_bytes", (json_int_t)machine->host_memory, "starpu", info->starpu, "scheduler",
        machine->scheduler, "workers", machine->workers, "worker_limit", machine->worker_limit,
        "blas", machine->blas, "blas_kernel", machine->blas_kernel, "mpi", info->mpi, "kernels",
        machine->kernels, "gemv", "processor", info->model.processor, "used",
        make_blocking_json(&info->model.used), "published",
        make_blocking_json(&info->model.published));
}

int run_info(toroid_context *context, const struct options *options)
{
    struct system_info info = {.precision =
                                   options->precision != 0 ? options->precision : TOROID_DOUBLE};
    if (toroid_model_gemv(options->processor, info.precision, &info.model) != TOROID_SUCCESS) {
        /* The message starts with the name of the C parameter, which --processor supplies. */
        const char *message = toroid_error_message();
        print_error("--processor%s", message + strcspn(message, " "));
        return EXIT_USAGE;
    }
    toroid_matrix *empty_matrix = nullptr;
    if (toroid_describe_machine(&info.machine) != TOROID_SUCCESS ||
        toroid_matrix_create(context, &info.layout, &empty_matrix) != TOROID_SUCCESS) {
        return print_error("%s", toroid_error_message());
    }
    info.layout = toroid_matrix_layout(empty_matrix);
    toroid_matrix_destroy(empty_matrix);
    const int *version = info.machine.starpu_version;
    snprintf(info.starpu, sizeof info.starpu, "%d.%d.%d", version[0], version[1], version[2]);
    int length = 0;
    MPI_Get_library_version(info.mpi, &length);
    info.mpi[strcspn(info.mpi, ",\n")] = '\0';
    info.torus = options->context.torus_dimensions > 0
                     ? json_array()
                     : json_pack("[ii]", info.layout.grid_rows, info.layout.grid_columns);
    for (int d = 0; d < options->context.torus_dimensions; d++) {
        json_array_append_new(info.torus, json_integer(options->context.torus[d]));
    }
    if (options->json) {
        print_json(make_info_json(&info));
    } else if (is_root_rank()) {
        print_text(&info);
    }
    json_decref(info.torus);
    return EXIT_SUCCESS;
}
