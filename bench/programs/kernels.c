/* Times the GEMV kernels on one core, against other libraries and other blockings. */
#include <dlfcn.h>
#include <getopt.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

#include "algos/model/gemv.h"
#include "bench/support/blas.h"
#include "bench/support/read_bandwidth.h"
#include "codelets/cpu/dispatch.h"
#include "codelets/kernel/kernel_call.h"
#include "frontends/common/median.h"
#include "frontends/common/values.h"

static const char USAGE[] =
    "usage: kernels PROCESSOR [--precision s|d|c|z] [--sweep] [--peer LIBRARY.so]... MxN...\n"
    "PROCESSOR is the name that 'toroid info' gives. Limit peers to one thread.\n";

enum {
    MAX_PEERS = 4,
    MAX_VARIANTS = 3 + 3 + MAX_PEERS,
    ROUND_COUNT = 9,
    HUGE_PAGE_BYTES = 2 << 20
};

/* Only reads the matrix if stream_count > 0; else calls `peer` if set; else uses `blocking`. */
struct variant {
    int stream_count;
    blas_gemv *peer;
    struct blocking blocking;
};

struct settings {
    char precision;
    int element_size;
    bool should_sweep;
    const struct processor *processor;
    int peer_count;
    blas_gemv *peers[MAX_PEERS];
};

[[noreturn]] static void exit_with_message(const char *message)
{
    fputs(message, stderr);
    exit(EXIT_FAILURE);
}

static double get_seconds(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static double time_variant(struct kernel_call call, const struct variant *variant, int element_size)
{
    const int shape[2] = {(int)call.m, (int)call.k};
    const bool is_single_precision = call.precision == PRECISION_S || call.precision == PRECISION_C;
    const void *one = is_single_precision ? (const void *)(float[]){1, 0} : (double[]){1, 0};
    const int64_t bytes = call.m * call.k * element_size;
    const int64_t batch_size = 1 + 50000000 / bytes;
    call.blocking = variant->blocking;
    const double start = get_seconds();
    for (int64_t i = 0; i < batch_size; i++) {
        if (variant->stream_count > 0) {
            *(volatile uint64_t *)call.target.data =
                read_array(call.a.data, bytes, variant->stream_count);
        } else if (variant->peer != nullptr) {
            variant->peer(call.a.transposed ? "T" : "N", &shape[call.a.transposed],
                          &shape[!call.a.transposed], one, call.a.data, &shape[call.a.transposed],
                          call.b.data, &(int){1}, (double[]){0, 0}, call.target.data, &(int){1});
        } else {
            cpu_run_kernel(&call);
        }
    }
    return (get_seconds() - start) / (double)batch_size;
}

/* Stores each variant's median rate, in GB/s of the matrix, over interleaved rounds. */
static void measure_rates(const struct kernel_call *call, const struct variant *variants,
                          int variant_count, int element_size, int round_count, double *rates)
{
    double seconds[MAX_VARIANTS][ROUND_COUNT];
    for (int round = 0; round < round_count; round++) {
        for (int i = 0; i < variant_count; i++) {
            seconds[i][round] = time_variant(*call, &variants[i], element_size);
        }
    }
    for (int i = 0; i < variant_count; i++) {
        rates[i] = (double)(call->m * call->k * element_size) /
                   compute_median(seconds[i], round_count) / 1e9;
    }
}

/* Two passes of coordinate descent over the blocking parameters. The caller times the result
 * again. */
static struct blocking tune_blocking(const struct kernel_call *call,
                                     const struct settings *settings, struct blocking model)
{
    struct variant pair[2] = {{.blocking = model}};
    struct blocking *trial = &pair[1].blocking;
    const int vector_width = model.axpy.width;
    const bool uses_dot_kernel = call->a.transposed || call->kind == KERNEL_NORMAL;
    const struct {
        int *parameter, unit, values[8];
    } axes[] = {
        {uses_dot_kernel ? &trial->dot.group : &trial->axpy.group, 1, {1, 2, 4, 8, -1}},
        {uses_dot_kernel ? &trial->dot.width : &trial->axpy.strip,
         vector_width,
         {1, 2, uses_dot_kernel ? -1 : 4, -1}},
        {uses_dot_kernel ? &trial->dot.distance : &trial->axpy.distance,
         1,
         {0, 1, 2, 4, 8, 16, 32, -1}},
        {&trial->panel, 1024, {1, 2, 4, 8, 16, 64, -1}},
    };
    for (int i = 0; i < 8; i++) {
        for (const int *value = axes[i % 4].values; *value >= 0; value++) {
            double rates[2];
            *trial = pair[0].blocking;
            *axes[i % 4].parameter = *value * axes[i % 4].unit;
            measure_rates(call, pair, 2, settings->element_size, 3, rates);
            pair[0] = pair[rates[1] > 1.01 * rates[0]];
        }
    }
    return pair[0].blocking;
}

static void report_rates(const struct kernel_call *call, const struct settings *settings)
{
    const struct gemv_shape shape = {call->a.ld, call->m * call->k / call->a.ld,
                                     settings->element_size, call->kind == KERNEL_NORMAL};
    const struct blocking model = gemv_get_blocking(settings->processor, shape);
    struct variant variants[MAX_VARIANTS] = {
        {.stream_count = 1}, {.stream_count = 4}, {.stream_count = 8}, {.blocking = model}};
    const int peer_count = call->kind == KERNEL_GEMV ? settings->peer_count : 0;
    const struct blocking *best = &variants[4 + peer_count].blocking;
    for (int i = 0; i < peer_count; i++) {
        variants[4 + i].peer = settings->peers[i];
    }
    variants[4 + peer_count].blocking =
        settings->should_sweep ? tune_blocking(call, settings, model) : model;
    double rates[MAX_VARIANTS];
    measure_rates(call, variants, 4 + peer_count + settings->should_sweep, settings->element_size,
                  ROUND_COUNT, rates);
    printf("  %-6s read %6.1f  model %6.1f  ",
           call->kind == KERNEL_NORMAL ? "normal" : (call->a.transposed ? "T" : "N"),
           fmax(rates[0], fmax(rates[1], rates[2])), rates[3]);
    for (int i = 0; i < peer_count; i++) {
        printf("%s %6.1f", i == 0 ? "  peers" : "", rates[4 + i]);
    }
    if (settings->should_sweep) {
        printf("  swept %6.1f (Nc %d; axpy %d %d %d; dot %d %d %d)", rates[4 + peer_count],
               best->panel, best->axpy.group, best->axpy.strip, best->axpy.distance,
               best->dot.group, best->dot.width, best->dot.distance);
    }
    putchar('\n');
}

static void *allocate_array(int64_t bytes)
{
    bytes = (bytes / HUGE_PAGE_BYTES + 1) * HUGE_PAGE_BYTES;
    void *array = aligned_alloc(HUGE_PAGE_BYTES, (size_t)bytes);
    if (array == nullptr) {
        exit_with_message("out of memory\n");
    }
    madvise(array, (size_t)bytes, MADV_HUGEPAGE);
    /* Bytes of 0x3F form a normal number below 1 in either precision. */
    return memset(array, 0x3F, (size_t)bytes);
}

static void run_shape(const int64_t *shape, const struct settings *settings)
{
    const int64_t max_extent = shape[shape[1] > shape[0]];
    struct kernel_call call = {
        .precision = (enum precision)(strchr("sdcz", settings->precision) - "sdcz"),
        .n = 1,
        .a = {allocate_array(shape[0] * shape[1] * settings->element_size), .ld = shape[0]},
        .b = {.data = allocate_array(max_extent * settings->element_size)},
        .target = {.data = allocate_array(max_extent * settings->element_size)},
        .alpha = 1,
    };
    printf("%" PRId64 "x%" PRId64 ", GB/s\n", shape[0], shape[1]);
    for (int i = 0; i < 3; i++) {
        call.kind = i < 2 ? KERNEL_GEMV : KERNEL_NORMAL;
        call.a.transposed = i == 1;
        call.target.ld = call.m = shape[call.a.transposed];
        call.k = shape[!call.a.transposed];
        report_rates(&call, settings);
    }
    free(call.a.data);
    free(call.b.data);
    free(call.target.data);
}

static void add_peer(const char *path, struct settings *settings)
{
    const char symbol[] = {settings->precision, 'g', 'e', 'm', 'v', '_', '\0'};
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL | RTLD_DEEPBIND);
    if (library == nullptr || dlsym(library, symbol) == nullptr ||
        settings->peer_count == MAX_PEERS) {
        exit_with_message(
            "cannot load GEMV from a --peer library, or there are more than 4 peers\n");
    }
    settings->peers[settings->peer_count++] = (blas_gemv *)dlsym(library, symbol);
}

int main(int argc, char **argv)
{
    static const struct option long_options[] = {{"precision", 1, nullptr, 'r'},
                                                 {"sweep", 0, nullptr, 's'},
                                                 {"peer", 1, nullptr, 'p'},
                                                 {nullptr, 0, nullptr, 0}};
    struct settings settings = {.precision = 'd'};
    for (int code = 0; (code = getopt_long(argc, argv, ":", long_options, nullptr)) != -1;) {
        if (code == 'p') {
            add_peer(optarg, &settings);
        } else if (code == 's') {
            settings.should_sweep = true;
        } else if (code != 'r' || settings.peer_count > 0 ||
                   (settings.precision = parse_letter(optarg, "sdcz")) == 0) {
            exit_with_message(USAGE);
        }
    }
    settings.processor = optind < argc ? find_processor_by_name(argv[optind]) : nullptr;
    if (settings.processor == nullptr) {
        exit_with_message(USAGE);
    }
    settings.element_size = (strchr("sc", settings.precision) != nullptr ? 4 : 8)
                            << (strchr("cz", settings.precision) != nullptr);
    while (++optind < argc) {
        int64_t shape[2];
        if (parse_sizes(argv[optind], 1, 1 << 28, shape, 2) != 2) {
            exit_with_message(USAGE);
        }
        run_shape(shape, &settings);
    }
    return EXIT_SUCCESS;
}
