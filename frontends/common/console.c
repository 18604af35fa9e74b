/* Prints errors, JSON and the progress bar. */
#include "frontends/common/console.h"

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { BAR_WIDTH = 40 };

const char *program_name = "toroid";

void start_mpi(void)
{
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &provided);
}

bool is_root_rank(void)
{
    int initialized = 0;
    int rank = 0;
    MPI_Initialized(&initialized);
    if (initialized) {
        MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    }
    return rank == 0;
}

int get_world_size(void)
{
    int initialized = 0;
    int size = 1;
    MPI_Initialized(&initialized);
    if (initialized) {
        MPI_Comm_size(MPI_COMM_WORLD, &size);
    }
    return size;
}

int print_error(const char *format, ...)
{
    char message[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    for (char *character = message; *character != '\0'; character++) {
        *character = iscntrl((unsigned char)*character) ? '?' : *character;
    }
    if (is_root_rank()) {
        fprintf(stderr, "%s: %s\n", program_name, message);
    }
    return EXIT_FAILURE;
}

void print_usage_error(const char *message)
{
    print_error("%s (see '%s --help')", message, program_name);
}

void *resize_array(void *array, size_t count, size_t size)
{
    void *resized = reallocarray(array, count > 0 ? count : 1, size);
    if (resized == nullptr) {
        /* Any rank may print this; mpirun then terminates the others. */
        fprintf(stderr, "%s: out of memory\n", program_name);
        exit(EXIT_FAILURE);
    }
    return resized;
}

void *allocate_zeroed(size_t count, size_t size)
{
    return memset(resize_array(nullptr, count, size), 0, count * size);
}

int flush_output(int status)
{
    return fflush(stdout) == 0 ? status : print_error("standard output: %s", strerror(errno));
}

void warn_about_idle_cores(FILE *stream)
{
    toroid_machine machine;
    if (is_root_rank() && toroid_describe_machine(&machine) == TOROID_SUCCESS &&
        machine.cores > machine.worker_limit) {
        const bool is_sequential = strstr(machine.blas, "SINGLE_THREADED") != nullptr;
        fprintf(stream,
                "%s: this %s leaves %d of a rank's %d cores idle; start more ranks, or %s\n",
                program_name, is_sequential ? "OpenBLAS" : "StarPU",
                machine.cores - machine.worker_limit, machine.cores,
                is_sequential ? "use a threaded build" : "build StarPU with scripts/build-starpu");
    }
}

int get_exit_status(toroid_status status)
{
    return status == TOROID_SUCCESS ? EXIT_SUCCESS : print_error("%s", toroid_error_message());
}

void print_json(json_t *object)
{
    if (is_root_rank()) {
        json_dumpf(object, stdout, JSON_REAL_PRECISION(6));
        putchar('\n');
    }
    json_decref(object);
}

/* Under mpirun a rank's stderr is a pipe, so this checks the parent's stderr too. */
static bool is_stderr_terminal(void)
{
    char link[40];
    char device[16] = "";
    snprintf(link, sizeof link, "/proc/%d/fd/2", (int)getppid());
    return isatty(STDERR_FILENO) ||
           (getenv("OMPI_COMM_WORLD_LOCAL_RANK") != nullptr &&
            readlink(link, device, sizeof device - 1) > 0 &&
            (strncmp(device, "/dev/pts/", 9) == 0 || strncmp(device, "/dev/tty", 8) == 0));
}

toroid_status wait_with_progress(toroid_request *request)
{
    const double start = MPI_Wtime();
    double progress = 0;
    if (is_root_rank() && !toroid_test(request, 1, &progress) && is_stderr_terminal()) {
        do {
            char bar[BAR_WIDTH + 1] = "";
            memset(bar, '#', (size_t)(progress * BAR_WIDTH));
            fprintf(stderr, "\r[%-*s] %3.0f%% %.0f s", BAR_WIDTH, bar, 100 * progress,
                    MPI_Wtime() - start);
        } while (!toroid_test(request, 0.2, &progress));
        fputs("\r\033[K", stderr);
    }
    return toroid_wait(request);
}
