/* Reads the workers from paje.trace, and the tasks and transfers from their record files. */
#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "frontends/report/readers.h"

struct reader {
    struct timeline *timeline;
    double start, stop; /* of Toroid's trace of the same run; NaN if there was none */
    char *line;
    size_t capacity;
};

/* In tasks.rec and comms.rec, a record is lines of "Name: value" and then an empty line. */
enum field {
    RANK,
    WORKER,
    START,
    END,
    ITERATION,
    SOURCE,
    TARGET,
    SENT,
    RECEIVED,
    SIZE,
    FIELD_COUNT
};

struct record {
    double value[FIELD_COUNT]; /* NaN if absent */
    double step;
    char name[100];
    bool has_fields;
};

/* Returns false at the end of the file. Strips the newline, and reports it in `has_newline`. */
static bool read_line(struct reader *reader, FILE *file, bool *has_newline)
{
    const ssize_t length = getline(&reader->line, &reader->capacity, file);
    if (length > 0) {
        *has_newline = reader->line[length - 1] == '\n';
        reader->line[strcspn(reader->line, "\r\n")] = '\0';
    }
    return length > 0;
}

static int64_t convert_to_integer(double value, int64_t fallback)
{
    return fabs(value) < 0x1p62 ? (int64_t)value : fallback;
}

/* Type W is a worker: "7 100.16 1_w0 W 1_t158 1_CPU0". A single rank has no "1_" prefixes. */
static bool parse_paje_line(struct reader *reader)
{
    char time[40];
    char type[20];
    char name[40];
    if (sscanf(reader->line, "%*s %39s prog_event %*s \"toroid_trace_%19[a-z]", time, name) == 2) {
        const double seconds = 1e-3 * strtod(time, nullptr);
        reader->start = strcmp(name, "start") == 0 ? fmin(reader->start, seconds) : reader->start;
        reader->stop = strcmp(name, "stop") == 0 ? fmax(reader->stop, seconds) : reader->stop;
    }
    if (sscanf(reader->line, "%*s %*[0-9.] %*s %19s %*s %39s", type, name) != 2 ||
        strcmp(type, "W") != 0) {
        return true;
    }
    char *worker = nullptr;
    const int64_t rank = strtoll(name, &worker, 10);
    worker += *worker == '_';
    for (char *cursor = worker; *cursor != '\0'; cursor++) {
        *cursor = (char)tolower((unsigned char)*cursor);
    }
    return timeline_add_worker(reader->timeline, rank, worker) >= 0;
}

/* NOLINTBEGIN(clang-analyzer-unix.Malloc): read_fxt frees the buffer that getline keeps reusing. */
static bool read_paje(struct reader *reader, FILE *file)
{
    bool has_newline = true;
    while (read_line(reader, file, &has_newline)) {
        if (!parse_paje_line(reader)) {
            return false;
        }
    }
    if (!has_newline) {
        return timeline_reject(reader->timeline, "paje.trace is truncated");
    }
    return reader->timeline->ranks > 0 ||
           timeline_reject(reader->timeline, "paje.trace has no StarPU worker");
}

static void parse_field(struct record *record, const char *line)
{
    static const char *const names[FIELD_COUNT] = {
        "MPIRank: ", "WorkerId: ", "StartTime: ", "EndTime: ",  "Iteration: ",
        "Src: ",     "Dst: ",      "SendTime: ",  "RecvTime: ", "Size: "};
    record->has_fields = true;
    sscanf(line, "Name: %99[^\n]", record->name);
    for (int field = 0; field < FIELD_COUNT; field++) {
        if (strncmp(line, names[field], strlen(names[field])) == 0) {
            char *rest = nullptr;
            record->value[field] = strtod(line + strlen(names[field]), &rest);
            record->step =
                field == ITERATION && *rest == ' ' ? strtod(rest, nullptr) : record->step;
        }
    }
}

static bool add_if_traced(const struct reader *reader, const struct span *span)
{
    return span->end < reader->start || span->begin > reader->stop ||
           timeline_add_span(reader->timeline, span);
}

static bool add_task(const struct reader *reader, const struct record *record)
{
    struct timeline *timeline = reader->timeline;
    const double *value = record->value;
    if (isnan(value[RANK])) {
        return timeline_reject(timeline, "tasks.rec has a record that is not a StarPU task");
    }
    /* Empty tasks never start, and execute_on_all_wrapper only binds a worker to its core. */
    if (isnan(value[START]) || isnan(value[END]) ||
        strcmp(record->name, "execute_on_all_wrapper") == 0) {
        return true;
    }
    const int64_t rank = convert_to_integer(fmax(0, value[RANK]), -1);
    const int64_t worker = convert_to_integer(value[WORKER], -1);
    if ((size_t)worker >= json_object_size(json_array_get(timeline->workers, (size_t)rank))) {
        return timeline_reject(timeline, "tasks.rec has a worker that paje.trace lacks");
    }
    const char *kernel = record->name + (strncmp(record->name, "toroid_", 7) == 0 ? 7 : 0);
    const struct span span = {1e-3 * value[START],
                              1e-3 * value[END],
                              convert_to_integer(value[ITERATION], -1),
                              convert_to_integer(record->step, -1),
                              .rank = (int)rank,
                              .track = (int)worker,
                              .kernel = intern_name(timeline->kernels, kernel)};
    return add_if_traced(reader, &span);
}

static bool add_transfer(const struct reader *reader, const struct record *record)
{
    const double *value = record->value;
    const int ranks = reader->timeline->ranks;
    if (!(value[SOURCE] >= 0 && value[SOURCE] < ranks && value[TARGET] >= 0 &&
          value[TARGET] < ranks) ||
        isnan(value[SENT] + value[RECEIVED] + value[SIZE])) {
        return timeline_reject(
            reader->timeline,
            "comms.rec has a record that is not a message between the ranks of paje.trace");
    }
    /* FxT aligns clocks by a barrier, so a message can seem to arrive before it was sent. */
    const struct span span = {1e-3 * fmin(value[SENT], value[RECEIVED]),
                              1e-3 * value[RECEIVED],
                              -1,
                              -1,
                              convert_to_integer(value[SIZE], -1),
                              .rank = (int)value[TARGET],
                              .track = (int)value[SOURCE],
                              .kernel = -1};
    /* A one-byte message is a credit or a heartbeat. */
    return span.bytes == 1 || add_if_traced(reader, &span);
}

static struct record make_empty_record(void)
{
    struct record record = {.step = NAN};
    for (int field = 0; field < FIELD_COUNT; field++) {
        record.value[field] = NAN;
    }
    return record;
}

static bool read_records(struct reader *reader, FILE *file, const char *name,
                         bool (*add_record)(const struct reader *, const struct record *))
{
    struct record record = make_empty_record();
    for (bool has_newline = true; read_line(reader, file, &has_newline);) {
        if (reader->line[0] != '\0') {
            parse_field(&record, reader->line);
        } else if (record.has_fields) {
            if (!add_record(reader, &record)) {
                return false;
            }
            record = make_empty_record();
        }
    }
    return !record.has_fields || timeline_reject(reader->timeline, "%s is truncated", name);
}

bool read_fxt(struct timeline *timeline, const struct fxt_files *files)
{
    struct reader reader = {timeline, NAN, .stop = NAN};
    const bool is_valid = read_paje(&reader, files->paje) &&
                          read_records(&reader, files->tasks, "tasks.rec", add_task) &&
                          read_records(&reader, files->comms, "comms.rec", add_transfer);
    free(reader.line);
    return is_valid;
}
/* NOLINTEND(clang-analyzer-unix.Malloc) */
