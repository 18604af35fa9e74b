/* Reads the TOROID_ variables. */
#include "frontends/scalapack/settings.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "frontends/common/values.h"

static const char *get_nonempty_env(const char *name)
{
    const char *value = getenv(name);
    return value != nullptr && value[0] != '\0' ? value : nullptr;
}

static void warn_if_invalid(bool valid, bool warn, const char *name, const char *expected)
{
    if (!valid && warn) {
        fprintf(stderr, "toroid: ignoring %s, which must be %s\n", name, expected);
    }
}

struct settings settings_read(bool warn)
{
    struct settings settings = {.method = "auto", .overlap = true};
    const char *value = get_nonempty_env("TOROID_SCALAPACK");
    if (value != nullptr && strcasecmp(value, "auto") != 0) {
        const bool never = strcasecmp(value, "never") == 0;
        settings.mode = never ? MODE_NEVER : strcasecmp(value, "always") == 0;
        warn_if_invalid(settings.mode != MODE_AUTO, warn, "TOROID_SCALAPACK",
                        "auto, always or never");
    }
    if ((value = get_nonempty_env("TOROID_METHOD")) != nullptr) {
        snprintf(settings.method, sizeof settings.method, "%s", value);
    }
    if ((value = get_nonempty_env("TOROID_MEMORY_LIMIT")) != nullptr) {
        warn_if_invalid(parse_bytes(value, &settings.memory_limit), warn, "TOROID_MEMORY_LIMIT",
                        "like 512M");
    }
    if ((value = get_nonempty_env("TOROID_OVERLAP")) != nullptr) {
        warn_if_invalid(parse_switch(value, &settings.overlap), warn, "TOROID_OVERLAP",
                        "on or off");
    }
    if ((value = get_nonempty_env("TOROID_TORUS")) != nullptr) {
        settings.torus_dimensions =
            parse_sizes(value, 1, INT_MAX, settings.torus, TOROID_MAX_DIMENSIONS / 2);
        warn_if_invalid(settings.torus_dimensions > 0, warn, "TOROID_TORUS", "like 3x3x3x3");
    }
    return settings;
}

enum log_mode get_log_mode(void)
{
    static _Atomic int mode = -1;
    if (mode < 0) {
        const char *value = get_nonempty_env("TOROID_LOG");
        if (value == nullptr || strcmp(value, "0") == 0) {
            mode = LOG_NONE;
        } else {
            mode = strcasecmp(value, "summary") == 0 ? LOG_SUMMARY : LOG_CALLS;
        }
    }
    return (enum log_mode)mode;
}
