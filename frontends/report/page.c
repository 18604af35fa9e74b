/* Writes the page's stylesheet, the trace data and the script that renders it. */
#include "frontends/report/page.h"

#include <inttypes.h>
#include <math.h>

static const unsigned char page_style[] = {
#embed "page.css" suffix(, 0)
};
static const unsigned char page_script[] = {
#embed "page.js" suffix(, 0)
};

/* Only a "<" could end the element that holds the data. */
static int write_escaped(const char *text, size_t size, void *stream)
{
    for (size_t i = 0; i < size; i++) {
        if (text[i] == '<') {
            fputs("\\u003c", stream);
        } else {
            fputc(text[i], stream);
        }
    }
    return 0;
}

static void write_member(FILE *stream, const char *name, json_t *value)
{
    fprintf(stream, "\"%s\":", name);
    json_dump_callback(value, write_escaped, stream, JSON_COMPACT | JSON_REAL_PRECISION(6));
    fputc(',', stream);
    json_decref(value);
}

/* Writes one flat array, with each span's values in the order of FIELDS in page.js. */
static void write_spans(FILE *stream, const struct timeline *timeline)
{
    double origin = INFINITY;
    for (size_t i = 0; i < timeline->count; i++) {
        origin = fmin(origin, timeline->spans[i].begin);
    }
    fputs("\"spans\":[", stream);
    for (const struct span *span = timeline->spans; span < timeline->spans + timeline->count;
         span++) {
        fprintf(stream, "%s\n%.0f,%.0f,%d,%d,%d,%" PRId64 ",%" PRId64 ",%" PRId64 ",%d,%d,%d",
                span > timeline->spans ? "," : "", 1e9 * (span->begin - origin),
                1e9 * (span->end - span->begin), span->rank, span->track, span->kernel,
                span->operation, span->step, span->bytes, (unsigned char)span->operand,
                span->tile[0], span->tile[1]);
    }
    fputc(']', stream);
}

static void write_trace(FILE *stream, const struct timeline *timeline, json_t *metrics)
{
    json_t *workers = json_array();
    json_t *rank_map = json_array();
    for (int i = 0; i < timeline->ranks; i++) {
        json_array_append_new(workers, list_names(json_array_get(timeline->workers, (size_t)i)));
        json_array_append_new(
            rank_map, json_integer(timeline->rank_map != nullptr ? timeline->rank_map[i] : i));
    }
    fputc('{', stream);
    write_member(stream, "figures", json_incref(metrics));
    write_member(stream, "workers", workers);
    write_member(stream, "rankAt", rank_map);
    write_member(stream, "kernels", list_names(timeline->kernels));
    write_spans(stream, timeline);
    fputc('}', stream);
}

void write_page(FILE *stream, const struct timeline *timelines, const json_t *metrics)
{
    fprintf(stream,
            "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
            "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
            "<title>Toroid overlap report</title>\n<style>\n%s</style>\n<h1>Overlap report</h1>\n"
            "<noscript>This page is drawn by JavaScript.</noscript>\n"
            "<script type=\"application/json\" id=\"traces\">[",
            page_style);
    for (size_t i = 0; i < json_array_size(metrics); i++) {
        fputs(i > 0 ? "," : "", stream);
        write_trace(stream, &timelines[i], json_array_get(metrics, i));
    }
    fprintf(stream, "]</script>\n<script>\n%s</script>\n</html>\n", page_script);
}
