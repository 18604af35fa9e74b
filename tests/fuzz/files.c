/* A libFuzzer target for the readers of NumPy, Matrix Market and gravity files. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include <toroid.h>

#include "frontends/gravity/survey_reader.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static toroid_context *context;
static int descriptor;

static void init_context(void)
{
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &provided);
    descriptor = memfd_create("input", 0);
    if (toroid_init_devices(MPI_COMM_WORLD, "cpu") != TOROID_SUCCESS ||
        toroid_context_create(MPI_COMM_WORLD, nullptr, &context) != TOROID_SUCCESS) {
        abort();
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (context == nullptr) {
        init_context();
    }
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    if (ftruncate(descriptor, 0) != 0 || pwrite(descriptor, data, size, 0) != (ssize_t)size) {
        abort();
    }
    toroid_layout layout = {};
    toroid_matrix *matrix = nullptr;
    /* A small valid file can declare a sparse matrix that needs gigabytes as a dense one. */
    if (toroid_file_describe(context, path, &layout) == TOROID_SUCCESS &&
        (double)layout.rows * (double)layout.columns < 1e5) {
        toroid_matrix_read(context, path, nullptr, &matrix);
        toroid_matrix_destroy(matrix);
    }
    struct survey survey = {};
    survey_read(&(struct survey_source){path, size % 2 == 0, .depth = 1}, &survey);
    free(survey.values);
    return 0;
}
