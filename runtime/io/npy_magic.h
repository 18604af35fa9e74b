/* The signature at the start of a .npy file. */
#ifndef RUNTIME_IO_NPY_MAGIC_H
#define RUNTIME_IO_NPY_MAGIC_H

#define NPY_MAGIC "\x93NUMPY"
enum { NPY_MAGIC_SIZE = 6 };

#endif
