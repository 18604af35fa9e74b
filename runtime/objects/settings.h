/* Options by name. Unlike the fields of toroid_options, they can grow in number. */
#ifndef RUNTIME_OBJECTS_SETTINGS_H
#define RUNTIME_OBJECTS_SETTINGS_H

#include "runtime/base/status.h"

/* A new option is a field here, and a row in the table of settings.c. */
struct settings {
    toroid_options options;
    char method[48]; /* options.method can point here */
    int64_t cache_bytes;
};

/* Overwrites the fields that `text`, such as "method=summa,panel=512", names. */
toroid_status settings_parse(const char *text, struct settings *settings);

#endif
