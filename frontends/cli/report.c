/* toroid report: reads traces, and prints their metrics or writes an HTML page. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "frontends/cli/commands.h"
#include "frontends/common/console.h"
#include "frontends/common/saving.h"
#include "frontends/report/metrics.h"
#include "frontends/report/page.h"
#include "frontends/report/readers.h"
#include "frontends/report/table.h"

static const char *const fxt_names[] = {"paje.trace", "tasks.rec", "comms.rec"};

static bool read_fxt_directory(struct timeline *timeline, int directory_fd)
{
    FILE *files[3] = {nullptr};
    bool ok = true;
    for (int i = 0; i < 3 && ok; i++) {
        const int fd = openat(directory_fd, fxt_names[i], O_RDONLY | O_NONBLOCK);
        files[i] = fd >= 0 ? fdopen(fd, "r") : nullptr;
        ok = files[i] != nullptr ||
             timeline_reject(timeline,
                             "is not a directory from toroid-fxt or starpu_fxt_tool: %s: %s",
                             fxt_names[i], strerror(errno));
    }
    ok = ok && read_fxt(timeline, &(struct fxt_files){files[0], files[1], files[2]});
    for (int i = 0; i < 3; i++) {
        if (files[i] != nullptr) {
            fclose(files[i]);
        }
    }
    return ok;
}

static bool read_file(struct timeline *timeline, int fd, const struct stat *metadata)
{
    if (!S_ISREG(metadata->st_mode) || metadata->st_size == 0) {
        return timeline_reject(timeline,
                               S_ISREG(metadata->st_mode) ? "is empty" : "is not a regular file");
    }
    const size_t size = (size_t)metadata->st_size;
    char *text = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, fd, 0);
    if (text == MAP_FAILED) {
        return timeline_reject(timeline, "%s", strerror(errno));
    }
    const bool ok = read_chrome(timeline, text, size);
    munmap(text, size);
    return ok;
}

static bool read_trace(struct timeline *timeline, const toroid_options *context_options)
{
    struct stat metadata;
    const int fd = open(timeline->path, O_RDONLY | O_NONBLOCK);
    if (fd < 0 || fstat(fd, &metadata) != 0) {
        return timeline_reject(timeline, "%s", strerror(errno));
    }
    const bool ok = S_ISDIR(metadata.st_mode) ? read_fxt_directory(timeline, fd)
                                              : read_file(timeline, fd, &metadata);
    close(fd);
    return ok &&
           (timeline->count > 0 || timeline_reject(timeline, "has no task and no transfer")) &&
           (context_options->torus_dimensions == 0 ||
            timeline_set_torus(timeline, context_options));
}

struct report {
    struct timeline *timelines;
    json_t *metrics;
};

static void write_report(FILE *stream, const void *report)
{
    write_page(stream, ((const struct report *)report)->timelines,
               ((const struct report *)report)->metrics);
}

static int output_report(const struct options *options, const struct report *report)
{
    if (!save_file(options->output, write_report, report)) {
        return EXIT_FAILURE;
    }
    const bool is_comparison = json_array_size(report->metrics) > 1;
    json_t *summary = is_comparison ? report->metrics : json_array_get(report->metrics, 0);
    if (options->json) {
        print_json(is_comparison ? json_pack("{sO}", "traces", summary) : json_incref(summary));
    } else if (is_root_rank()) {
        (is_comparison ? print_comparison : print_metrics)(summary);
    }
    return EXIT_SUCCESS;
}

/* Fails if the page would replace a trace, or a file in an FxT directory. */
static bool check_output_argument(const struct options *options)
{
    const struct path_argument output = {"-o", options->output};
    bool is_distinct = true;
    for (char *const *operand = options->operands; *operand != nullptr && is_distinct; operand++) {
        is_distinct = check_distinct_files(output, (struct path_argument){"the input", *operand});
        for (size_t i = 0; i < sizeof fxt_names / sizeof *fxt_names && is_distinct; i++) {
            char path[PATH_MAX];
            snprintf(path, sizeof path, "%s/%s", *operand, fxt_names[i]);
            is_distinct = check_distinct_files(output, (struct path_argument){"the input", path});
        }
    }
    return is_distinct;
}

int run_report(const struct options *options)
{
    if (!check_output_argument(options)) {
        return EXIT_FAILURE;
    }
    struct report report = {nullptr, json_array()};
    size_t count = 0;
    int status = EXIT_SUCCESS;
    for (; options->operands[count] != nullptr && status == EXIT_SUCCESS; count++) {
        report.timelines = resize_array(report.timelines, count + 1, sizeof *report.timelines);
        struct timeline *timeline = &report.timelines[count];
        timeline_init(timeline, options->operands[count]);
        if (read_trace(timeline, &options->context)) {
            json_array_append_new(report.metrics, compute_metrics(timeline));
        } else {
            status = print_error("%s: %s", timeline->path, timeline->error_message);
        }
    }
    status = status == EXIT_SUCCESS ? output_report(options, &report) : status;
    while (count > 0) {
        timeline_free(&report.timelines[--count]);
    }
    free(report.timelines);
    json_decref(report.metrics);
    return status;
}
