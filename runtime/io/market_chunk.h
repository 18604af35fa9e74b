/* Parses the lines that start in one byte range of a Matrix Market file. */
#ifndef RUNTIME_IO_MARKET_CHUNK_H
#define RUNTIME_IO_MARKET_CHUNK_H

#include "runtime/io/entries.h"
#include "runtime/io/format.h"

struct chunk {
    const char *path;
    const struct header *header;
    toroid_precision precision;
    /* begin[-1] is readable. The text extends a line past `end`; a NUL and padding follow it. */
    const char *begin, *end, *text_end;
    int64_t lines_before, entries_before; /* zero until the round's prefix sums are known */

    int64_t line_count;
    int64_t triangle_line[2]; /* the first line below and above the diagonal, or 0 */
    struct entries entries;   /* without spans in the array format */
};

/* Sets line_count, triangle_line and entries, whose capacity must be one per two bytes of text. */
toroid_status chunk_parse(struct chunk *chunk);

#endif
