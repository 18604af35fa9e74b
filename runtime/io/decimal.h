/* Fast decimal conversion with exactly the results of strtod and printf. */
#ifndef RUNTIME_IO_DECIMAL_H
#define RUNTIME_IO_DECIMAL_H

/* The length of -1.2345678901234567e-308. */
enum { MAX_DECIMAL_LENGTH = 24 };

/* Must precede decimal_print and the scanners of decimal_scan.h. Thread-safe and idempotent. */
void decimal_init(void);

/* As "%.17g" in the C locale. `text` needs space for a NUL, which is optional. Returns the end. */
char *decimal_print(char *text, double value);

#endif
