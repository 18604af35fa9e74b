/* The Matrix Market text format. */
#ifndef RUNTIME_IO_MARKET_H
#define RUNTIME_IO_MARKET_H

#include "runtime/io/format.h"

toroid_status market_read_header(struct file *file, struct header *header);
toroid_status market_read(struct file *file, const struct header *header, toroid_matrix *matrix);
toroid_status market_write(struct file *file, const toroid_matrix *matrix);

#endif
