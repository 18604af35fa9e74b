/* Parsers for the values of options and environment variables. */
#ifndef FRONTENDS_COMMON_VALUES_H
#define FRONTENDS_COMMON_VALUES_H

#include <toroid.h>

/* Parses "3x4x5". Returns the number of sizes, or 0 if text is invalid or exceeds capacity. */
int parse_sizes(const char *text, int64_t min, int64_t max, int64_t *sizes, int capacity);

bool parse_torus(const char *text, toroid_options *options);

/* Returns the element of `letters` that equals text, ignoring case, or 0. */
char parse_letter(const char *text, const char *letters);

/* Parsesa positive number of bytes such as "512M", "1.5GiB" or "4096". */
bool parse_bytes(const char *text, int64_t *bytes);

/* Ignores case. */
bool has_suffix(const char *path, const char *suffix);

/* Parses"on" or "off". */
bool parse_switch(const char *text, bool *enabled);

bool parse_positive(const char *text, double *value);

/* Parses"2", "3i" or "1-2.5j". */
bool parse_scalar(const char *text, toroid_scalar *scalar);

#endif
