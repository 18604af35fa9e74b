/* Parses KEY=VALUE lists. Numbers are read in the C locale, whatever the program's is. */
#include "runtime/objects/settings.h"

#include <locale.h>
#include <math.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum value_type { TYPE_TEXT, TYPE_INT, TYPE_INT64, TYPE_DOUBLE };

static const struct setting {
    const char *key;
    enum value_type type;
    size_t offset;
} setting_table[] = {
    {"method", TYPE_TEXT, offsetof(struct settings, method)},
    {"memory_limit", TYPE_INT64, offsetof(struct settings, options.memory_limit)},
    {"rank_gflops", TYPE_DOUBLE, offsetof(struct settings, options.rank_gflops)},
    {"link_gbytes", TYPE_DOUBLE, offsetof(struct settings, options.link_gbytes)},
    {"latency_us", TYPE_DOUBLE, offsetof(struct settings, options.latency_us)},
    {"panel", TYPE_INT64, offsetof(struct settings, options.panel)},
    {"message_bytes", TYPE_INT64, offsetof(struct settings, options.message_bytes)},
    {"lookahead", TYPE_INT, offsetof(struct settings, options.lookahead)},
    {"cache_bytes", TYPE_INT64, offsetof(struct settings, cache_bytes)},
    {},
};

static bool parse_value(const char *value, enum value_type type, void *field)
{
    locale_t c_locale = newlocale(LC_ALL_MASK, "C", nullptr);
    char *end = nullptr;
    /* It holds every 64-bit integer exactly. */
    const long double number = strtold_l(value, &end, c_locale);
    freelocale(c_locale);
    if (end == value || *end != '\0') {
        return false;
    }
    if (type == TYPE_DOUBLE) {
        *(double *)field = (double)number;
    } else if (number != floorl(number) || fabsl(number) >= (type == TYPE_INT ? 0x1p31 : 0x1p63)) {
        return false;
    } else if (type == TYPE_INT) {
        *(int *)field = (int)number;
    } else {
        *(int64_t *)field = (int64_t)number;
    }
    return true;
}

static toroid_status parse_setting(const char *text, int length, struct settings *settings)
{
    char item[128];
    char key[32] = "";
    char value[sizeof settings->method] = "";
    int end = 0;
    snprintf(item, sizeof item, "%.*s", length, text);
    const bool valid = sscanf(item, " %31[a-z_] = %47s %n", key, value, &end) == 2 && end == length;
    const struct setting *setting = setting_table;
    while (setting->key != nullptr && strcmp(setting->key, key) != 0) {
        setting++;
    }
    if (!valid || setting->key == nullptr) {
        return fail_argument("settings has '%s'; expected KEY=VALUE with %s", item,
                             valid ? "a key that toroid.h lists" : "a value of 1 to 47 characters");
    }
    char *field = (char *)settings + setting->offset;
    if (setting->type == TYPE_TEXT) {
        memcpy(field, value, sizeof value);
    } else if (!parse_value(value, setting->type, field)) {
        return fail_argument("settings has %s=%s; expected %s", key, value,
                             setting->type == TYPE_DOUBLE ? "a number"
                                                          : "an integer in the field's range");
    }
    return TOROID_SUCCESS;
}

toroid_status settings_parse(const char *text, struct settings *settings)
{
    toroid_status status = TOROID_SUCCESS;
    while (*(text += strspn(text, ", \t\r\n")) != '\0' && status == TOROID_SUCCESS) {
        const size_t length = strcspn(text, ",");
        status = parse_setting(text, length < 1000 ? (int)length : 1000, settings);
        text += length;
    }
    settings->options.method =
        settings->method[0] != '\0' ? settings->method : settings->options.method;
    return status;
}
