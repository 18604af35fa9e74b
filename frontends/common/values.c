/* Parses sizes, letters and complex numbers. */
#include "frontends/common/values.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

int parse_sizes(const char *text, int64_t min, int64_t max, int64_t *sizes, int capacity)
{
    for (int count = 0; count < capacity && isdigit((unsigned char)*text);) {
        char *end = nullptr;
        errno = 0;
        const int64_t size = strtoll(text, &end, 10);
        if (errno != 0 || size < min || size > max) {
            break;
        }
        sizes[count++] = size;
        if (*end != 'x' && *end != 'X') {
            return *end == '\0' ? count : 0;
        }
        text = end + 1;
    }
    return 0;
}

bool parse_torus(const char *text, toroid_options *options)
{
    int64_t lengths[TOROID_MAX_DIMENSIONS];
    options->torus_dimensions = parse_sizes(text, 1, INT32_MAX, lengths, TOROID_MAX_DIMENSIONS);
    for (int d = 0; d < options->torus_dimensions; d++) {
        options->torus[d] = (int)lengths[d];
    }
    return options->torus_dimensions > 0;
}

char parse_letter(const char *text, const char *letters)
{
    while (*letters != '\0' && (strlen(text) != 1 || strncasecmp(text, letters, 1) != 0)) {
        letters++;
    }
    return *letters;
}

bool parse_bytes(const char *text, int64_t *bytes)
{
    static const char prefixes[] = "KMGT";
    char *end = nullptr;
    double value = strtod(text, &end);
    const char *prefix = *end != '\0' ? strchr(prefixes, toupper((unsigned char)*end)) : nullptr;
    if (prefix != nullptr) {
        value = ldexp(value, 10 * (int)(prefix - prefixes + 1));
        end += strcasecmp(end + 1, "iB") == 0 ? 2 : 1;
    }
    const bool valid = value >= 1 && value < 0x1p62 && (*end == '\0' || strcasecmp(end, "B") == 0);
    *bytes = valid ? (int64_t)value : 0;
    return valid;
}

bool has_suffix(const char *path, const char *suffix)
{
    const char *dot = strrchr(path, '.');
    return dot != nullptr && strcasecmp(dot, suffix) == 0;
}

bool parse_switch(const char *text, bool *enabled)
{
    *enabled = strcasecmp(text, "off") != 0;
    return !*enabled || strcasecmp(text, "on") == 0;
}

bool parse_positive(const char *text, double *value)
{
    char *end = nullptr;
    *value = strtod(text, &end);
    return *end == '\0' && *value >= 1e-9 && *value <= 1e9;
}

static bool is_imaginary_unit(const char *text)
{
    return parse_letter(text, "ij") != 0;
}

bool parse_scalar(const char *text, toroid_scalar *scalar)
{
    char *end = nullptr;
    *scalar = toroid_real(strtod(text, &end));
    bool valid = end != text;
    if (is_imaginary_unit(end)) {
        *scalar = (toroid_scalar){0, scalar->real};
    } else if (*end != '\0') {
        const char *sign = end;
        scalar->imaginary = strtod(sign, &end);
        valid = valid && (*sign == '+' || *sign == '-') && is_imaginary_unit(end);
    }
    return valid && isfinite(scalar->real) && isfinite(scalar->imaginary);
}
