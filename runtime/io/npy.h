/* NumPy's .npy format, versions 1 to 3. */
#ifndef RUNTIME_IO_NPY_H
#define RUNTIME_IO_NPY_H

#include "runtime/io/format.h"
#include "runtime/io/npy_magic.h"

enum { NPY_HEADER_SIZE = 128 };

toroid_status npy_read_header(struct file *file, struct header *header);
void npy_format_header(const toroid_layout *layout, char text[NPY_HEADER_SIZE]);

toroid_status npy_read(struct file *file, const struct header *header, toroid_matrix *matrix);
toroid_status npy_write(struct file *file, const toroid_matrix *matrix);

#endif
