/* Times Toroid against the local bound, ScaLAPACK and any other PBLAS library. */
#include <getopt.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "bench/support/local_bound.h"
#include "bench/support/variants.h"
#include "frontends/cli/elements.h"
#include "frontends/common/values.h"
#include "frontends/scalapack/blacs.h"

static const char USAGE[] =
    "usage: compare [ROUTINE|transpose|redistribute] [--size N|MxN|NxK|MxNxK] [--block N] "
    "[--grid PxQ] [--precision s|d|c|z] [--b-block N] [--to-block N] [--to-grid PxQ] "
    "[--trans X|XY] [--side L|R] [--uplo L|U] [--diag N|U] [--offset I|IAxIBxIC] [--rounds N] "
    "[--panel N] [--torus SHAPE] [--same-array] [--plain-arrays] [--tasks] [--method NAME]... "
    "[--message BYTES] [--lookahead N] [--peer LIBRARY.so]...";

struct settings {
    const char *name, *size;
    const struct pblas_convention *convention; /* NULL if PBLAS lacks the routine */
    bool is_form;                              /* `name` is a routine with a fixed transposition */
    int64_t grid[2], to_grid[2], blocks[OPERAND_COUNT], offsets[OPERAND_COUNT], lookahead;
    /* The options --tasks, --method and --peer, in their order. */
    struct variant_option {
        int code;
        const char *text;
    } variant_options[MAX_VARIANTS];
    int variant_option_count;
    toroid_options options;
    struct benchmark_case bench_case;
    struct benchmark benchmark;
};

static bool takes_uplo(const struct benchmark_case *bench_case)
{
    return case_has_structure(bench_case, A) || case_has_structure(bench_case, C);
}

static bool parse_offsets(const char *text, int64_t offsets[OPERAND_COUNT])
{
    const int count = parse_sizes(text, 0, INT_MAX / 2, offsets, OPERAND_COUNT);
    if (count == 1) {
        offsets[B] = offsets[C] = offsets[A];
    }
    return count == 1 || count == OPERAND_COUNT;
}

static bool parse_case_option(int code, const char *text, struct benchmark_case *bench_case)
{
    switch (code) {
    case 'P':
        bench_case->precision = (toroid_precision)parse_letter(text, "sdcz");
        return toroid_element_size(bench_case->precision) != 0;
    case 'S':
        bench_case->side = parse_letter(text, "LR");
        return bench_case->side != 0 && case_has_structure(bench_case, A);
    case 'U':
        bench_case->uplo = parse_letter(text, "LU");
        return bench_case->uplo != 0 && takes_uplo(bench_case);
    case 'D':
        bench_case->diag = parse_letter(text, "NU");
        return bench_case->diag != 0 && case_is_triangular(bench_case);
    case 'a':
        return bench_case->same_array =
                   case_get_property(bench_case, TOROID_ROUTINE_OPERAND, B) != nullptr;
    case 'n':
        return bench_case->plain_arrays = true;
    default:
        return false;
    }
}

static bool parse_option(int code, const char *text, struct settings *settings)
{
    switch (code) {
    case 's':
        settings->size = text;
        return true;
    case 'b':
    case 'B':
        return parse_sizes(text, 1, INT_MAX, &settings->blocks[code == 'b' ? A : C], 1);
    case 'c':
        return parse_sizes(text, 1, INT_MAX, &settings->blocks[B], 1);
    case 'g':
    case 'G':
        return parse_sizes(text, 1, INT_MAX, code == 'g' ? settings->grid : settings->to_grid, 2) ==
               2;
    case 'O':
        return parse_offsets(text, settings->offsets);
    case 'r':
        return parse_sizes(text, 1, MAX_ROUNDS, &settings->benchmark.round_count, 1) == 1;
    case 'w':
        return parse_sizes(text, 1, INT_MAX, &settings->options.panel, 1) == 1;
    case 'l':
        return parse_sizes(text, 1, INT_MAX, &settings->lookahead, 1) == 1;
    case 'e':
        return parse_bytes(text, &settings->options.message_bytes);
    case 'o':
        return parse_torus(text, &settings->options);
    case 't':
        return !settings->is_form && case_parse_transpose(&settings->bench_case, text);
    case 'k':
    case 'm':
    case 'p':
        settings->variant_options[settings->variant_option_count++] =
            (struct variant_option){code, text};
        return settings->variant_option_count < MAX_VARIANTS;
    default:
        return parse_case_option(code, text, &settings->bench_case);
    }
}

static bool select_routine(const char *name, struct settings *settings)
{
    const struct pblas_convention *convention = find_pblas_convention(name);
    const bool is_form = convention != nullptr && convention->routine != nullptr;
    settings->name = name;
    settings->is_form = is_form;
    settings->convention = convention;
    settings->bench_case = (struct benchmark_case){
        .routine = is_form ? convention->routine : name,
        .precision = TOROID_DOUBLE,
        .transpose = "NN",
        .side = TOROID_LEFT,
        .uplo = TOROID_LOWER,
        .diag = TOROID_NON_UNIT,
        .alpha = toroid_real(convention != nullptr && convention->has_zero_alpha ? 0 : 1)};
    return is_form ? case_parse_transpose(&settings->bench_case, convention->transpose)
                   : case_get_property(&settings->bench_case, TOROID_ROUTINE_OPERAND, C) != nullptr;
}

static bool parse_arguments(int argc, char **argv, struct settings *settings)
{
    static const struct option long_options[] = {
        {"size", 1, nullptr, 's'},      {"block", 1, nullptr, 'b'},
        {"grid", 1, nullptr, 'g'},      {"to-block", 1, nullptr, 'B'},
        {"to-grid", 1, nullptr, 'G'},   {"tasks", 0, nullptr, 'k'},
        {"rounds", 1, nullptr, 'r'},    {"trans", 1, nullptr, 't'},
        {"panel", 1, nullptr, 'w'},     {"peer", 1, nullptr, 'p'},
        {"lookahead", 1, nullptr, 'l'}, {"message", 1, nullptr, 'e'},
        {"torus", 1, nullptr, 'o'},     {"same-array", 0, nullptr, 'a'},
        {"method", 1, nullptr, 'm'},    {"plain-arrays", 0, nullptr, 'n'},
        {"precision", 1, nullptr, 'P'}, {"b-block", 1, nullptr, 'c'},
        {"side", 1, nullptr, 'S'},      {"uplo", 1, nullptr, 'U'},
        {"diag", 1, nullptr, 'D'},      {"offset", 1, nullptr, 'O'},
        {nullptr, 0, nullptr, 0}};
    const bool has_routine_name = argc > 1 && argv[1][0] != '-';
    bool is_valid = select_routine(has_routine_name ? argv[1] : "gemm", settings);
    optind += has_routine_name;
    for (int code = 0;
         is_valid && (code = getopt_long(argc, argv, ":", long_options, nullptr)) != -1;) {
        is_valid = parse_option(code, optarg, settings);
    }
    settings->options.grid_rows = (int)settings->grid[0];
    settings->options.grid_columns = (int)settings->grid[1];
    settings->options.lookahead = (int)settings->lookahead;
    return is_valid && optind == argc &&
           case_parse_size(&settings->bench_case, settings->size, settings->offsets);
}

static void create_operands(struct settings *settings)
{
    toroid_layout layouts[OPERAND_COUNT] = {
        [C] = {.grid_rows = (int)settings->to_grid[0], .grid_columns = (int)settings->to_grid[1]}};
    for (int i = A; i <= C; i++) {
        layouts[i].block_rows = layouts[i].block_columns =
            settings->blocks[settings->blocks[i] > 0 ? i : A];
    }
    abort_on_error(
        toroid_context_create(MPI_COMM_WORLD, &settings->options, &settings->bench_case.context));
    case_create_operands(&settings->bench_case, layouts);
}

static void add_variants(struct settings *settings)
{
    struct benchmark *benchmark = &settings->benchmark;
    add_local_bound_variant(benchmark, &settings->bench_case);
    add_toroid_variant(benchmark, &settings->options, false);
    if (settings->convention != nullptr) {
        add_scalapack_variants(benchmark, settings->convention);
    }
    for (int i = 0; i < settings->variant_option_count; i++) {
        const struct variant_option option = settings->variant_options[i];
        if (option.code != 'p') {
            toroid_options options = settings->options;
            options.method = option.code == 'm' ? option.text : "auto";
            add_toroid_variant(benchmark, &options, option.code == 'k');
        } else if (settings->convention != nullptr) {
            add_peer_variant(benchmark, settings->convention, option.text);
        }
    }
}

static void refill_output(const void *bench_case)
{
    fill_random(((const struct benchmark_case *)bench_case)->matrix[C], C);
}

/* A weighted sum of C, for comparing the variants' results. */
static double compute_checksum(const toroid_matrix *c)
{
    const toroid_local local = toroid_matrix_local(c);
    const toroid_precision precision = toroid_matrix_layout(c).precision;
    double sum = 0;
    for (int64_t j = 0; j < local.columns; j++) {
        for (int64_t i = 0; i < local.rows; i++) {
            const toroid_scalar value = get_local_element(precision, &local, i, j);
            sum += (value.real + 0.5 * value.imaginary) * get_random_element(3, i, j);
        }
    }
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return sum;
}

/* Proportional to the checksum's magnitude. A triangular A is close to the identity. */
static double get_checksum_tolerance(const struct settings *settings)
{
    const struct benchmark_case *bench_case = &settings->bench_case;
    const double term_count = case_is_triangular(bench_case) ? 1 : (double)bench_case->k;
    const double scale = sqrt((double)bench_case->m * (double)bench_case->n * term_count);
    const bool has_two_products =
        settings->convention != nullptr && settings->convention->has_intermediate;
    return (is_single(bench_case->precision) ? 1e-4 : 1e-12) * scale *
           (has_two_products ? scale : 1);
}

/* Runs each variant once, checks its result, and names Toroid's after the methods that ran. */
static void warm_up(struct settings *settings)
{
    const struct benchmark_case *bench_case = &settings->bench_case;
    double expected = 0;
    for (int i = 0; i < settings->benchmark.variant_count; i++) {
        struct variant *variant = &settings->benchmark.variants[i];
        refill_output(bench_case);
        variant->run(bench_case, variant);
        append_method_name(variant);
        const double sum = compute_checksum(bench_case->matrix[C]);
        expected = i == TOROID_VARIANT ? sum : expected;
        if (i > TOROID_VARIANT && !(fabs(sum - expected) <= get_checksum_tolerance(settings))) {
            char message[200];
            snprintf(message, sizeof message, "the checksum of %s is %.15g, but Toroid's is %.15g",
                     variant->name, sum, expected);
            abort_with_message(message);
        }
    }
}

static void print_variant(const struct benchmark_case *bench_case)
{
    if (case_has_structure(bench_case, A)) {
        printf(" side %c", bench_case->side);
    }
    printf(" uplo %c", bench_case->uplo);
    if (case_get_property(bench_case, TOROID_ROUTINE_TRANSPOSE, A) != nullptr) {
        printf(" trans %c", bench_case->transpose[A]);
    }
    if (case_is_triangular(bench_case)) {
        printf(" diag %c", bench_case->diag);
    }
}

static void print_title(const struct settings *settings, const toroid_machine *machine)
{
    const struct benchmark_case *bench_case = &settings->bench_case;
    const toroid_layout c = toroid_matrix_layout(bench_case->matrix[C]);
    const toroid_layout a =
        bench_case->matrix[A] != nullptr ? toroid_matrix_layout(bench_case->matrix[A]) : c;
    printf("%c%s %" PRId64 "x%" PRId64, bench_case->precision, settings->name, bench_case->m,
           bench_case->n);
    if (case_get_flop_ratio(bench_case) > 0) {
        printf("x%" PRId64, bench_case->k);
    }
    if (takes_uplo(bench_case)) {
        print_variant(bench_case);
    } else if (!settings->is_form) {
        printf(" %s", bench_case->transpose);
    }
    const int64_t *offsets = settings->offsets;
    if (offsets[A] + offsets[B] + offsets[C] > 0) {
        printf(", offset %" PRId64 "x%" PRId64 "x%" PRId64, offsets[A], offsets[B], offsets[C]);
    }
    printf(", block %" PRId64 " on %dx%d", a.block_rows, a.grid_rows, a.grid_columns);
    if (a.block_rows != c.block_rows || a.grid_rows != c.grid_rows) {
        printf(" to %" PRId64 " on %dx%d", c.block_rows, c.grid_rows, c.grid_columns);
    }
    printf(", workers %d, OpenBLAS kernel %s, medians of %" PRId64 " rounds\n", machine->workers,
           machine->blas_kernel, settings->benchmark.round_count);
}

/* Estimates the time of one call, which sets the batch size. */
static double estimate_seconds(const struct benchmark_case *bench_case)
{
    const double m = (double)bench_case->m;
    const double n = (double)bench_case->n;
    const double k = (double)bench_case->k;
    const double per_element = case_get_flop_ratio(bench_case) > 0 ? 2e-11 * k : 1e-9;
    /* For thin matrices, reading the inputs or the cost per row or column dominates the flops. */
    const double input_seconds = case_get_flop_ratio(bench_case) > 0 ? 1e-9 * (m + n) * k : 0;
    return fmax(m * n * per_element + input_seconds, 1e-8 * fmax(m, fmax(n, k)));
}

int main(int argc, char **argv)
{
    int provided = 0;
    int rank = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    static struct settings settings = {.size = "3000", .benchmark.round_count = 7};
    struct benchmark_case *bench_case = &settings.bench_case;
    if (!parse_arguments(argc, argv, &settings)) {
        abort_with_message(USAGE);
    }
    toroid_machine machine;
    abort_on_error(toroid_init(MPI_COMM_WORLD));
    abort_on_error(toroid_describe_machine(&machine));
    bench_case->worker_count = machine.workers;
    settings.benchmark.bench_case = bench_case;
    settings.benchmark.is_threaded = machine.workers > 1;
    settings.benchmark.estimated_seconds = estimate_seconds(bench_case);
    /* A triangular A is applied in place. */
    settings.benchmark.reset_case = case_is_triangular(bench_case) ? refill_output : nullptr;
    create_operands(&settings);
    add_variants(&settings);
    warm_up(&settings);
    if (rank == 0) {
        print_title(&settings, &machine);
    }
    benchmark_run(&settings.benchmark);
    /* Process exit releases the remaining objects. */
    Cblacs_exit(0);
    return EXIT_SUCCESS;
}
