/* Reads the entries of a Matrix Market file in rounds of one chunk per rank. */
#include <inttypes.h>
#include <stdlib.h>

#include "algos/layout/integers.h"
#include "runtime/base/agreement.h"
#include "runtime/io/decimal.h"
#include "runtime/io/decimal_scan.h"
#include "runtime/io/market.h"
#include "runtime/io/market_chunk.h"
#include "runtime/io/text.h"

enum { MAX_CHUNK_BYTES = 1 << 20, MAX_ROUND_BYTES = 1 << 26 };
enum { LINES, ENTRIES, FINISHED_RANKS, COUNTER_COUNT };

struct reader {
    struct file *file;
    struct header *header;
    toroid_matrix *matrix;
    int64_t chunk_size;
    char *text;
    struct chunk chunk;
    struct alltoall_buffers buffers;
    int64_t totals[COUNTER_COUNT]; /* summed over the earlier rounds */
    int64_t column, column_start;  /* of an array: the current column and its first entry */
    int64_t triangle_line[2];      /* the first line below and above the diagonal */
};

static toroid_status load_chunk(struct reader *reader, int64_t offset)
{
    int64_t bytes = 0;
    const toroid_status status = file_read_up_to(reader->file, offset - 1, reader->text,
                                                 reader->chunk_size + MAX_LINE_BYTES + 2, &bytes);
    reader->text[bytes] = '\0';
    struct chunk *chunk = &reader->chunk;
    chunk->begin = reader->text + 1;
    chunk->end = chunk->begin +
                 (status == TOROID_SUCCESS && bytes > 0 ? min64(bytes - 1, reader->chunk_size) : 0);
    chunk->text_end = reader->text + bytes;
    return status;
}

/* An array is column-major, and has only the lower triangle unless its symmetry is general. */
static void assign_array_spans(struct reader *reader, int64_t index)
{
    const struct header *header = reader->header;
    const enum symmetry symmetry = header->market.symmetry;
    struct entries *entries = &reader->chunk.entries;
    /* Surplus entries mean that a skew-symmetric array lists its diagonal; it is then reread. */
    entries->count = min64(entries->count, max64(0, header->market.entries - index));
    for (const int64_t end = index + entries->count; index < end;) {
        const int64_t first_row =
            symmetry == SYMMETRY_GENERAL ? 0 : reader->column + !header->market.stores_diagonal;
        const int64_t row = first_row + index - reader->column_start;
        if (row < header->rows) {
            const int64_t length = min64(end - index, header->rows - row);
            entries->spans[entries->span_count++] =
                (struct column_span){row, reader->column, length};
            index += length;
        } else {
            reader->column_start += header->rows - first_row;
            reader->column++;
        }
    }
}

static toroid_status check_zero_diagonal(const char *path, const struct entries *entries)
{
    const double *value = entries->values;
    for (int64_t i = 0; i < entries->span_count; i++) {
        const struct column_span span = entries->spans[i];
        if (span.row == span.column && (value[0] != 0 || value[entries->parts - 1] != 0)) {
            return file_fail(path, 0,
                             "is a skew-symmetric array whose entry count includes the diagonal, "
                             "but entry (%" PRId64 ", %" PRId64 ") is %g%s and not 0",
                             span.row + 1, span.row + 1,
                             value[0] != 0 ? value[0] : value[entries->parts - 1],
                             value[0] != 0 ? "" : "i");
        }
        value += span.length * entries->parts;
    }
    return TOROID_SUCCESS;
}

static void add_transposed_entries(struct entries *entries, enum symmetry symmetry)
{
    const double *value = entries->values;
    const struct column_span *end = entries->spans + entries->span_count;
    for (const struct column_span *span = entries->spans; span < end; span++) {
        for (int64_t row = span->row; row < span->row + span->length;
             row++, value += entries->parts) {
            if (row == span->column) {
                continue;
            }
            const double last = value[entries->parts - 1];
            double *transposed = entries->values + entries->count++ * entries->parts;
            transposed[entries->parts - 1] = symmetry == SYMMETRY_SYMMETRIC ? last : -last;
            transposed[0] = symmetry == SYMMETRY_SKEW ? -value[0] : value[0];
            entries->spans[entries->span_count++] = (struct column_span){span->column, row, 1};
        }
    }
}

/* Collective. Line numbers are known only after the prefix sum, so an invalid chunk is parsed again
 * for its message. The lowest failing rank reports, and all lower ranks' counts are complete. */
static toroid_status parse_round(struct reader *reader, int64_t offset)
{
    const toroid_context *context = reader->matrix->storage->context;
    struct chunk *chunk = &reader->chunk;
    chunk->lines_before = chunk->entries_before = 0;
    toroid_status status = load_chunk(reader, offset + context->rank * reader->chunk_size);
    const bool is_valid = chunk_parse(chunk) == TOROID_SUCCESS;
    const int64_t local[COUNTER_COUNT] = {chunk->line_count, chunk->entries.count,
                                          chunk->end >= chunk->text_end};
    int64_t prefix[COUNTER_COUNT];
    int64_t sums[COUNTER_COUNT];
    MPI_Scan(local, prefix, COUNTER_COUNT, MPI_INT64_T, MPI_SUM, context->communicator);
    MPI_Allreduce(local, sums, COUNTER_COUNT, MPI_INT64_T, MPI_SUM, context->communicator);
    chunk->lines_before = reader->totals[LINES] + prefix[LINES] - local[LINES];
    chunk->entries_before = reader->totals[ENTRIES] + prefix[ENTRIES] - local[ENTRIES];
    for (int counter = 0; counter < COUNTER_COUNT; counter++) {
        reader->totals[counter] += sums[counter];
    }
    if (status == TOROID_SUCCESS && (!is_valid || chunk->entries_before + local[ENTRIES] >
                                                      reader->header->market.max_entries)) {
        status = chunk_parse(chunk);
    }
    return agree(context->communicator, status, 0);
}

static toroid_status read_round(struct reader *reader, int64_t offset)
{
    const struct header *header = reader->header;
    struct chunk *chunk = &reader->chunk;
    toroid_status status = parse_round(reader, offset);
    if (status != TOROID_SUCCESS) {
        return status;
    }
    for (int above = 0; above < 2; above++) {
        if (chunk->triangle_line[above] > 0) {
            reader->triangle_line[above] = min64(reader->triangle_line[above],
                                                 chunk->lines_before + chunk->triangle_line[above]);
        }
    }
    if (!header->market.coordinate) {
        assign_array_spans(reader, chunk->entries_before);
    }
    if (header->market.symmetry == SYMMETRY_SKEW && header->market.stores_diagonal) {
        status = agree(reader->matrix->storage->context->communicator,
                       check_zero_diagonal(chunk->path, &chunk->entries), 0);
        if (status != TOROID_SUCCESS) {
            return status;
        }
    }
    if (header->market.symmetry != SYMMETRY_GENERAL) {
        add_transposed_entries(&chunk->entries, header->market.symmetry);
    }
    return scatter_entries(&reader->buffers, &chunk->entries, header->market.coordinate,
                           reader->matrix);
}

/* Collective. Reads until a rank reaches EOF, since a compressed file's size is unknown. */
static toroid_status read_all_rounds(struct reader *reader)
{
    const int rank_count = reader->matrix->storage->context->size;
    reader->totals[LINES] = reader->header->market.line_count;
    reader->totals[ENTRIES] = reader->totals[FINISHED_RANKS] = 0;
    reader->column = reader->column_start = 0;
    toroid_status status = TOROID_SUCCESS;
    for (int64_t offset = reader->header->data_offset;
         reader->totals[FINISHED_RANKS] == 0 && status == TOROID_SUCCESS;
         offset += reader->chunk_size * rank_count) {
        status = read_round(reader, offset);
    }
    return status;
}

/* Collective. Only its entry count tells whether a skew-symmetric array lists its diagonal. */
static toroid_status read_entries(struct reader *reader)
{
    struct header *header = reader->header;
    const toroid_status status = read_all_rounds(reader);
    const int64_t entry_count = reader->totals[ENTRIES];
    if (status != TOROID_SUCCESS || entry_count <= header->market.entries) {
        return status;
    }
    if (entry_count < header->market.max_entries) {
        return file_fail(reader->file->path, 0,
                         "has %" PRId64 " entries; a skew-symmetric array of its size has %" PRId64
                         ", or %" PRId64 " with its diagonal",
                         entry_count, header->market.entries, header->market.max_entries);
    }
    header->market.stores_diagonal = true;
    header->market.entries = entry_count;
    return read_all_rounds(reader);
}

static toroid_status check_complete(struct reader *reader)
{
    const char *path = reader->file->path;
    if (reader->totals[ENTRIES] < reader->header->market.entries) {
        return file_fail(path, reader->totals[LINES],
                         "is truncated: it ends after %" PRId64 " of %" PRId64 " entries",
                         reader->totals[ENTRIES], reader->header->market.entries);
    }
    int64_t *lines = reader->triangle_line;
    MPI_Allreduce(MPI_IN_PLACE, lines, 2, MPI_INT64_T, MPI_MIN,
                  reader->matrix->storage->context->communicator);
    if (max64(lines[0], lines[1]) < INT64_MAX) {
        return file_fail(path, max64(lines[0], lines[1]),
                         "a matrix with a symmetry lists one triangle, but this entry and the one "
                         "on line %" PRId64 " are in different ones; if the file lists the whole "
                         "matrix, its banner should say 'general'",
                         min64(lines[0], lines[1]));
    }
    return TOROID_SUCCESS;
}

toroid_status market_read(struct file *file, const struct header *header, toroid_matrix *matrix)
{
    const toroid_context *context = matrix->storage->context;
    const int64_t rank_bytes = (file->size - header->data_offset) / context->size + 1;
    struct header mutable_header = *header;
    struct reader reader = {
        .file = file,
        .header = &mutable_header,
        .matrix = matrix,
        .chunk_size = min64(rank_bytes, min64(MAX_CHUNK_BYTES, MAX_ROUND_BYTES / context->size)),
        .chunk = {file->path, &mutable_header, matrix->storage->precision,
                  .entries.parts = header->market.value_count == 2 ? 2 : 1},
        .triangle_line = {INT64_MAX, INT64_MAX},
    };
    /* An entry occupies at least two bytes, and symmetry may add its transpose. */
    const size_t capacity = (size_t)reader.chunk_size + 2;
    struct entries *entries = &reader.chunk.entries;
    entries->spans = malloc(capacity * sizeof *entries->spans);
    entries->values = malloc(capacity * 2 * sizeof(double));
    char *padded = calloc(DECIMAL_PADDING + capacity + MAX_LINE_BYTES + 1 + DECIMAL_PADDING, 1);
    reader.text = padded != nullptr ? padded + DECIMAL_PADDING : nullptr;
    toroid_status status = check_allocated(
        entries->spans != nullptr && entries->values != nullptr ? reader.text : nullptr,
        "the text buffer");
    status = agree(context->communicator, status, 0);
    decimal_init();
    status = status != TOROID_SUCCESS ? status : read_entries(&reader);
    free_alltoall_buffers(&reader.buffers);
    free(entries->spans);
    free(entries->values);
    free(padded);
    return status != TOROID_SUCCESS ? status : check_complete(&reader);
}
