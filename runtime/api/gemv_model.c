/* Parses a processor description, and reports the GEMV model's blocking for it. */
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "algos/model/gemv.h"
#include "runtime/base/precision.h"
#include "runtime/platform/runtime_state.h"

static const struct {
    const char *key;
    size_t offset;
    int min, max;
    bool power_of_two;
} parameters[] = {
    {"vector", offsetof(struct processor, vector_bytes), 16, 256, true},
    {"registers", offsetof(struct processor, registers), 8, 256, false},
    {"fmas", offsetof(struct processor, fmas), 1, 16, false},
    {"fma-latency", offsetof(struct processor, fma_latency), 1, 64, false},
    {"load-latency", offsetof(struct processor, load_latency), 1, 64, false},
    {"l1", offsetof(struct processor, l1.kibibytes), 1, 1 << 20, false},
    {"l1-ways", offsetof(struct processor, l1.ways), 1, 64, false},
    {"l2", offsetof(struct processor, l2.kibibytes), 1, 1 << 20, false},
    {"l2-ways", offsetof(struct processor, l2.ways), 1, 64, false},
    {"line", offsetof(struct processor, line_bytes), 16, 1024, true},
    {"prefetches", offsetof(struct processor, prefetches), 1, 16, false},
    {"prefetch-latency", offsetof(struct processor, prefetch_latency), 1, 10000, false},
    {"streams", offsetof(struct processor, streams), 0, 64, false},
};
enum { PARAMETER_COUNT = sizeof parameters / sizeof *parameters };

static int *get_parameter(struct processor *processor, int index)
{
    return (int *)((char *)processor + parameters[index].offset);
}

static toroid_status parse_name(const char *name, struct processor *processor)
{
    if (find_processor_by_name(name) != nullptr) {
        *processor = *find_processor_by_name(name);
        return TOROID_SUCCESS;
    }
    char names[300] = "";
    for (const struct processor *entry = processors; entry->name != nullptr; entry++) {
        snprintf(names + strlen(names), sizeof names - strlen(names), ", %s", entry->name);
    }
    return fail_argument("description '%.40s' is unknown; use one of %s", name, names + 2);
}

static toroid_status parse_parameter(const char *key, const char *text, struct processor *processor)
{
    int i = 0;
    while (i < PARAMETER_COUNT && strcmp(parameters[i].key, key) != 0) {
        i++;
    }
    if (i == PARAMETER_COUNT || text == nullptr) {
        char keys[300] = "";
        for (int j = 0; j < PARAMETER_COUNT; j++) {
            snprintf(keys + strlen(keys), sizeof keys - strlen(keys), ", %s", parameters[j].key);
        }
        return fail_argument(
            "description has '%.40s%s%.40s'; expected KEY=VALUE, where KEY is one of %s", key,
            text != nullptr ? "=" : "", text != nullptr ? text : "", keys + 2);
    }
    char *end = nullptr;
    const long value = strtol(text, &end, 10);
    if (end == text || *end != '\0' || value < parameters[i].min || value > parameters[i].max ||
        (parameters[i].power_of_two && (value & (value - 1)) != 0)) {
        return fail_argument("description has %s=%.40s; it must be a %s from %d to %d", key, text,
                             parameters[i].power_of_two ? "power of two" : "whole number",
                             parameters[i].min, parameters[i].max);
    }
    *get_parameter(processor, i) = (int)value;
    return TOROID_SUCCESS;
}

static toroid_status parse_description(const char *description, struct processor *processor)
{
    char text[sizeof(toroid_gemv_model){0}.processor];
    if (snprintf(text, sizeof text, "%s", description) >= (int)sizeof text) {
        return fail_argument("description has %zu characters; the limit is %zu",
                             strlen(description), sizeof text - 1);
    }
    *processor = processors[0];
    toroid_status status = TOROID_SUCCESS;
    for (char *remainder = text; remainder != nullptr && status == TOROID_SUCCESS;) {
        char *value = strsep(&remainder, ",");
        const char *key = strsep(&value, "=");
        status = key == text && value == nullptr ? parse_name(key, processor)
                                                 : parse_parameter(key, value, processor);
    }
    return status;
}

static toroid_gemv_blocking export_blocking(struct blocking blocking)
{
    return (toroid_gemv_blocking){
        blocking.panel,
        {blocking.axpy.group, blocking.axpy.strip, blocking.axpy.width, blocking.axpy.distance},
        {blocking.dot.group, blocking.dot.width, blocking.dot.distance}};
}

toroid_status toroid_model_gemv(const char *description, toroid_precision precision,
                                toroid_gemv_model *model)
{
    if (model == nullptr) {
        return fail_argument("model is NULL");
    }
    struct processor processor = runtime.processor;
    toroid_status status = check_precision(precision);
    if (status == TOROID_SUCCESS) {
        status = description != nullptr ? parse_description(description, &processor)
                                        : runtime_check_started();
    }
    if (status != TOROID_SUCCESS) {
        return status;
    }
    const int size = toroid_element_size(precision);
    const struct gemv_shape large = {1 << 20, 1 << 20, size, false};
    *model = (toroid_gemv_model){
        .used = export_blocking(gemv_get_blocking(&processor, large)),
        .published = export_blocking(gemv_get_published_blocking(&processor, size))};
    int used = snprintf(model->processor, sizeof model->processor, "%s", processor.name);
    for (int i = 0; i < PARAMETER_COUNT; i++) {
        used += snprintf(model->processor + used, sizeof model->processor - used, ",%s=%d",
                         parameters[i].key, *get_parameter(&processor, i));
    }
    return TOROID_SUCCESS;
}
