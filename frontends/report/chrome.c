/* Reads Toroid's traces one event at a time, since a JSON tree takes ten times the file's size. */
#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "frontends/report/readers.h"

enum { FORMAT_VERSION = 1 };

struct reader {
    struct timeline *timeline;
    const char *text;
    size_t offset, size;
    json_t *header;
    bool has_events;
};

static bool reject_at_offset(struct reader *reader, const char *cause)
{
    size_t line = 1;
    for (size_t i = 0; i < reader->offset && i < reader->size; i++) {
        line += reader->text[i] == '\n';
    }
    return reader->offset >= reader->size
               ? timeline_reject(reader->timeline,
                                 "is truncated: unexpected end of file in line %zu", line)
               : timeline_reject(reader->timeline, "line %zu: %s", line, cause);
}

/* Skips whitespace, and consumes `byte` if it is next. */
static bool accept_byte(struct reader *reader, char byte)
{
    while (reader->offset < reader->size && isspace((unsigned char)reader->text[reader->offset])) {
        reader->offset++;
    }
    const bool found = reader->offset < reader->size && reader->text[reader->offset] == byte;
    reader->offset += found;
    return found;
}

static bool expect_byte(struct reader *reader, char byte)
{
    return accept_byte(reader, byte) || reject_at_offset(reader, "invalid JSON");
}

static json_t *parse_value(struct reader *reader)
{
    json_error_t error;
    json_t *value = json_loadb(reader->text + reader->offset, reader->size - reader->offset,
                               JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK, &error);
    reader->offset += (size_t)error.position;
    if (value == nullptr) {
        reject_at_offset(reader, error.text);
    }
    return value;
}

static int64_t get_integer(const json_t *object, const char *key, int64_t fallback)
{
    const json_t *value = json_object_get(object, key);
    return json_is_integer(value) ? json_integer_value(value) : fallback;
}

static const char *get_string(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text != nullptr ? text : "";
}

static bool parse_task(struct timeline *timeline, const json_t *event, struct span *span)
{
    const json_t *arguments = json_object_get(event, "args");
    const int64_t rank = get_integer(event, "pid", -1);
    span->track = timeline_add_worker(timeline, rank, get_string(arguments, "worker"));
    span->rank = (int)rank;
    span->kernel = intern_name(timeline->kernels, get_string(event, "name"));
    if (json_unpack(json_object_get(arguments, "tile"), "[ii]", &span->tile[0], &span->tile[1]) ==
        0) {
        span->operand = get_string(arguments, "operand")[0];
    }
    return span->track >= 0;
}

static bool parse_transfer(struct timeline *timeline, const json_t *arguments, struct span *span)
{
    const int64_t from = get_integer(arguments, "from", -1);
    const int64_t to = get_integer(arguments, "to", -1);
    span->track = (int)from;
    span->rank = (int)to;
    span->kernel = -1;
    span->bytes = get_integer(arguments, "bytes", -1);
    return timeline_add_rank(timeline, from) && timeline_add_rank(timeline, to);
}

static bool parse_event(struct timeline *timeline, const json_t *event)
{
    const json_t *arguments = json_object_get(event, "args");
    const char *category = get_string(event, "cat");
    const bool is_task = strcmp(category, "task") == 0;
    if (strcmp(category, "worker") == 0) {
        return timeline_add_worker(timeline, get_integer(event, "pid", -1),
                                   get_string(arguments, "name")) >= 0;
    }
    if (!is_task && strcmp(category, "transfer") != 0) {
        return true;
    }
    const json_t *start = json_object_get(event, "ts");
    const json_t *duration = json_object_get(event, "dur");
    if (!json_is_number(start) || !json_is_number(duration)) {
        return timeline_reject(timeline, "a %s has no \"ts\" or no \"dur\"", category);
    }
    struct span span = {
        .begin = 1e-6 * json_number_value(start),
        .end = 1e-6 * (json_number_value(start) + json_number_value(duration)),
        .context = (int)get_integer(arguments, "context", 0),
        .operation = get_integer(arguments, "operation", 0),
        .step = get_integer(arguments, "step", -1),
    };
    if (get_string(arguments, "method")[0] != '\0') {
        intern_name(timeline->methods, get_string(arguments, "method"));
    }
    return (is_task ? parse_task(timeline, event, &span)
                    : parse_transfer(timeline, arguments, &span)) &&
           timeline_add_span(timeline, &span);
}

static bool parse_events(struct reader *reader)
{
    reader->has_events = true;
    if (!expect_byte(reader, '[')) {
        return false;
    }
    if (accept_byte(reader, ']')) {
        return true;
    }
    bool is_valid = true;
    do {
        json_t *event = parse_value(reader);
        is_valid = event != nullptr && parse_event(reader->timeline, event);
        json_decref(event);
    } while (is_valid && accept_byte(reader, ','));
    return is_valid && expect_byte(reader, ']');
}

static bool is_toroid_trace(const struct reader *reader)
{
    return strcmp(get_string(reader->header, "writer"), "toroid") == 0;
}

static bool check_format(const struct reader *reader)
{
    const int64_t format = get_integer(reader->header, "format", 0);
    return !is_toroid_trace(reader) || format == FORMAT_VERSION ||
           timeline_reject(reader->timeline, "is in format %lld, and this Toroid reads format %d",
                           (long long)format, FORMAT_VERSION);
}

static bool parse_member(struct reader *reader)
{
    json_t *key = parse_value(reader);
    const char *name = json_is_string(key) ? json_string_value(key) : "";
    bool is_valid = key != nullptr && expect_byte(reader, ':');
    if (is_valid && strcmp(name, "traceEvents") == 0) {
        is_valid = parse_events(reader);
    } else if (is_valid) {
        json_t *value = parse_value(reader);
        if (strcmp(name, "otherData") == 0 && reader->header == nullptr) {
            reader->header = json_incref(value);
        }
        is_valid = value != nullptr && check_format(reader);
        json_decref(value);
    }
    json_decref(key);
    return is_valid;
}

static bool parse_torus(struct timeline *timeline, const json_t *lengths, const json_t *rank_map)
{
    toroid_options network = {};
    for (size_t d = 0; d < json_array_size(lengths) && d < TOROID_MAX_DIMENSIONS; d++) {
        const json_int_t length = json_integer_value(json_array_get(lengths, d));
        network.torus[network.torus_dimensions++] =
            length > 0 && length <= INT_MAX ? (int)length : 0;
    }
    if (!timeline_set_torus(timeline, &network) || rank_map == nullptr) {
        return timeline->error_message[0] == '\0';
    }
    const size_t ranks = (size_t)timeline->ranks;
    timeline->rank_map = resize_array(nullptr, ranks, sizeof(int));
    bool *seen = allocate_zeroed(ranks, sizeof *seen);
    bool is_valid = json_array_size(rank_map) == ranks;
    for (size_t node = 0; node < ranks && is_valid; node++) {
        const json_int_t rank = json_integer_value(json_array_get(rank_map, node));
        is_valid = rank >= 0 && rank < timeline->ranks && !seen[rank];
        timeline->rank_map[node] = is_valid ? (int)rank : 0;
        seen[timeline->rank_map[node]] = true;
    }
    free(seen);
    return is_valid || timeline_reject(timeline, "\"rank_at\" does not list each rank once");
}

static bool parse_header(struct timeline *timeline, const json_t *header)
{
    const int64_t ranks = get_integer(header, "ranks", 0);
    if (ranks < 1 || ranks < timeline->ranks) {
        return timeline_reject(timeline, "\"ranks\" is %lld, but the events span %d ranks",
                               (long long)ranks, timeline->ranks);
    }
    timeline->simulated = json_is_true(json_object_get(header, "simulated"));
    timeline->truncated = json_is_true(json_object_get(header, "cut_short"));
    const json_t *torus = json_object_get(header, "torus");
    return timeline_add_rank(timeline, ranks - 1) &&
           (torus == nullptr || parse_torus(timeline, torus, json_object_get(header, "rank_at")));
}

bool read_chrome(struct timeline *timeline, const char *text, size_t size)
{
    struct reader reader = {timeline, text, .size = size};
    /* Editors on Windows add a byte-order mark. */
    reader.offset = size >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    const bool has_members = accept_byte(&reader, '{') && !accept_byte(&reader, '}');
    bool is_valid = true;
    if (has_members) {
        while ((is_valid = parse_member(&reader)) && accept_byte(&reader, ',')) {
        }
        is_valid = is_valid && expect_byte(&reader, '}');
        accept_byte(&reader, ' ');
        is_valid = is_valid && (reader.offset == size ||
                                reject_at_offset(&reader, "unexpected data after the trace"));
    }
    if (is_valid && !(is_toroid_trace(&reader) && reader.has_events)) {
        is_valid = timeline_reject(
            timeline,
            "is not a Toroid trace; pass a file from --trace or a directory from toroid-fxt");
    }
    is_valid = is_valid && parse_header(timeline, reader.header);
    json_decref(reader.header);
    return is_valid;
}
