/* Sums each routine's calls, seconds and flops on this rank, without communication. */
#include "frontends/scalapack/summary.h"

#include <mpi.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static struct {
    _Atomic bool is_started;
    pid_t process_id;
    double start_seconds;
    const char *disabled_reason;
    struct summary_row *rows; /* those with a call */
    pthread_mutex_t mutex;
} summary = {.mutex = PTHREAD_MUTEX_INITIALIZER};

static thread_local int call_depth;
static thread_local double call_start_seconds;

/* Unlike MPI_Wtime, this is usable after MPI_Finalize. */
static double get_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void add_totals(struct call_totals *sum, struct call_totals term)
{
    sum->call_count += term.call_count;
    sum->seconds += term.seconds;
    sum->flops += term.flops;
}

static double get_row_seconds(const struct summary_row *row)
{
    return row->served.seconds + row->passed.seconds;
}

static struct summary_row *pop_longest_row(void)
{
    struct summary_row **longest = &summary.rows;
    for (struct summary_row **link = longest; *link != nullptr; link = &(*link)->next) {
        longest = get_row_seconds(*link) > get_row_seconds(*longest) ? link : longest;
    }
    struct summary_row *row = *longest;
    *longest = row->next;
    return row;
}

static void print_row(const struct summary_row *row)
{
    const struct call_totals totals[] = {row->served, row->passed};
    char columns[2][80];
    for (int i = 0; i < 2; i++) {
        char rate[24] = "-";
        if (totals[i].flops > 0 && totals[i].seconds > 0) {
            snprintf(rate, sizeof rate, "%.1f", 1e-9 * totals[i].flops / totals[i].seconds);
        }
        snprintf(columns[i], sizeof columns[i], "%9lld %9.3f %8s", (long long)totals[i].call_count,
                 totals[i].seconds, rate);
    }
    fprintf(stderr, "toroid: %-8s %s %s\n", row->name, columns[0], columns[1]);
}

static void print_summary(void)
{
    /* A forked child inherits the exit handler. */
    if (getpid() != summary.process_id) {
        return;
    }
    fprintf(stderr, "toroid: rank 0's calls in %.3f seconds\n",
            get_seconds() - summary.start_seconds);
    if (summary.disabled_reason != nullptr) {
        fprintf(stderr, "toroid: all were passed: %s\n", summary.disabled_reason);
    }
    fputs("toroid: routine     served   seconds  Gflop/s    passed   seconds  Gflop/s\n", stderr);
    struct summary_row total = {.name = "total"};
    pthread_mutex_lock(&summary.mutex);
    while (summary.rows != nullptr) {
        const struct summary_row *row = pop_longest_row();
        print_row(row);
        add_totals(&total.served, row->served);
        add_totals(&total.passed, row->passed);
    }
    pthread_mutex_unlock(&summary.mutex);
    print_row(&total);
}

static bool is_mpi_running(void)
{
    int initialized = 0;
    int finalized = 0;
    MPI_Initialized(&initialized);
    MPI_Finalized(&finalized);
    return initialized && !finalized;
}

void summary_start(const char *disabled_reason)
{
    if (summary.is_started || !is_mpi_running() || atomic_exchange(&summary.is_started, true)) {
        return;
    }
    summary.process_id = getpid();
    summary.start_seconds = get_seconds();
    summary.disabled_reason = disabled_reason;
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0 && atexit(print_summary) != 0) {
        fputs("toroid: ignoring TOROID_LOG=summary, since atexit failed\n", stderr);
    }
}

void summary_begin_call(void)
{
    if (call_depth++ == 0) {
        call_start_seconds = get_seconds();
    }
}

void summary_end_call(struct summary_row *row, bool served, double flops)
{
    if (--call_depth > 0) {
        return;
    }
    const struct call_totals call = {1, get_seconds() - call_start_seconds, flops};
    pthread_mutex_lock(&summary.mutex);
    if (row->served.call_count + row->passed.call_count == 0) {
        row->next = summary.rows;
        summary.rows = row;
    }
    add_totals(served ? &row->served : &row->passed, call);
    pthread_mutex_unlock(&summary.mutex);
}
