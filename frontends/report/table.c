/* Formats the metrics for a terminal. */
#include "frontends/report/table.h"

#include <stdio.h>

enum { MAX_LINKS_SHOWN = 16 };

static const double MIB = 1 << 20;

static double get_number(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

static void print_list(const char *prefix, const json_t *list, const char *separator,
                       const char *suffix)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *item = json_array_get(list, i);
        fputs(i > 0 ? separator : prefix, stdout);
        if (json_is_string(item)) {
            fputs(json_string_value(item), stdout);
        } else {
            printf("%.0f", json_number_value(item));
        }
        fputs(i + 1 < json_array_size(list) ? "" : suffix, stdout);
    }
}

static void print_headings(const char *first, const char *last)
{
    printf("%9s %11s %11s %11s %14s %7s %14s%s\n", first, "computing", "waiting", "other idle",
           "communicating", "hidden", "received", last);
}

static void print_times(const json_t *times)
{
    printf(" %9.3g s %9.3g s %9.3g s %12.3g s ", get_number(times, "computing_seconds"),
           get_number(times, "waiting_seconds"), get_number(times, "other_idle_seconds"),
           get_number(times, "communicating_seconds"));
    if (json_is_null(json_object_get(times, "hidden_fraction"))) {
        printf("%7s", "-");
    } else {
        printf("%6.0f%%", 100 * get_number(times, "hidden_fraction"));
    }
    printf(" %10.2f MiB", get_number(times, "received_bytes") / MIB);
}

static void print_links(const json_t *metrics)
{
    const json_t *links = json_object_get(metrics, "links");
    const size_t count = json_array_size(links);
    double total = 0;
    for (size_t i = 0; i < count; i++) {
        total += get_number(json_array_get(links, i), "bytes");
    }
    if (count == 0) {
        return;
    }
    printf("%zu link%s carried %.2f MiB on average, and the busiest %.2f%s\n", count,
           count > 1 ? "s" : "", total / (double)count / MIB,
           get_number(metrics, "busiest_link_bytes") / MIB,
           count > MAX_LINKS_SHOWN ? "; --json lists them." : ":");
    for (size_t i = 0; i < count && count <= MAX_LINKS_SHOWN; i++) {
        const json_t *link = json_array_get(links, i);
        printf("%5.0f to %-5.0f %10.2f MiB\n", get_number(link, "from"), get_number(link, "to"),
               get_number(link, "bytes") / MIB);
    }
}

static const char *get_remark(const json_t *metrics)
{
    if (json_is_true(json_object_get(metrics, "cut_short"))) {
        return " (only the start of the run: the trace was full)";
    }
    return json_is_true(json_object_get(metrics, "simulated")) ? " (simulated)" : "";
}

void print_metrics(const json_t *metrics)
{
    const json_t *ranks = json_object_get(metrics, "by_rank");
    printf("%s: %.3g s on %zu rank%s", json_string_value(json_object_get(metrics, "trace")),
           get_number(metrics, "seconds"), json_array_size(ranks),
           json_array_size(ranks) > 1 ? "s" : "");
    print_list(" in a ", json_object_get(metrics, "torus"), "x", " torus");
    print_list(", by ", json_object_get(metrics, "methods"), ", ", "");
    printf("%s\n\n", get_remark(metrics));
    print_headings("rank", "");
    for (size_t rank = 0; rank < json_array_size(ranks); rank++) {
        printf("%9zu", rank);
        print_times(json_array_get(ranks, rank));
        putchar('\n');
    }
    printf("%9s", "all");
    print_times(metrics);
    puts("\n");
    print_links(metrics);
    printf("The load imbalance is %.0f%%.\n%s\n", 100 * get_number(metrics, "imbalance"),
           json_string_value(json_object_get(metrics, "verdict")));
}

void print_comparison(const json_t *list)
{
    print_headings("run", "  imbalance   busiest link  limit          trace");
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *metrics = json_array_get(list, i);
        printf("%7.3g s", get_number(metrics, "seconds"));
        print_times(metrics);
        printf(" %9.0f%% %10.2f MiB  %-14s %s%s\n", 100 * get_number(metrics, "imbalance"),
               get_number(metrics, "busiest_link_bytes") / MIB,
               json_string_value(json_object_get(metrics, "limit")),
               json_string_value(json_object_get(metrics, "trace")), get_remark(metrics));
    }
}
