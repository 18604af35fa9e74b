/* Nominal parameters of some microarchitectures. */
#include "algos/model/processor.h"

#include <string.h>

/* No vendor documents the prefetch rate or latency. The stream count was measured on Zen 5. */
const struct processor processors[] = {
    {"generic", 32, 16, 2, 4, 7, {32, 8}, {512, 8}, 64, 2, 300, 0},
    {"broadwell", 32, 16, 2, 5, 7, {32, 8}, {256, 8}, 64, 2, 300, 0},
    {"skylake", 32, 16, 2, 4, 7, {32, 8}, {256, 4}, 64, 2, 300, 0},
    {"skylake-x", 64, 32, 2, 4, 8, {32, 8}, {1024, 16}, 64, 2, 300, 0},
    {"icelake-x", 64, 32, 2, 4, 8, {48, 12}, {1280, 20}, 64, 2, 300, 0},
    {"sapphire-rapids", 64, 32, 2, 4, 8, {48, 12}, {2048, 16}, 64, 2, 300, 0},
    {"zen2", 32, 16, 2, 5, 8, {32, 8}, {512, 8}, 64, 2, 300, 4},
    {"zen3", 32, 16, 2, 4, 8, {32, 8}, {512, 8}, 64, 2, 300, 4},
    {"zen4", 64, 32, 1, 4, 8, {32, 8}, {1024, 8}, 64, 2, 300, 4},
    {"zen5", 64, 32, 2, 4, 8, {48, 12}, {1024, 16}, 64, 2, 300, 4},
    {"neoverse-n1", 16, 32, 2, 4, 5, {64, 4}, {1024, 8}, 64, 2, 300, 0},
    {.name = nullptr},
};

const struct processor *find_processor_by_name(const char *name)
{
    const struct processor *entry = processors;
    while (entry->name != nullptr && strcmp(entry->name, name) != 0) {
        entry++;
    }
    return entry->name != nullptr ? entry : nullptr;
}

const struct processor *find_processor_by_cpuid(int family, int model)
{
    static const struct {
        int family, first, last;
        const char *name;
    } ranges[] = {
        {6, 0x3C, 0x47, "broadwell"},       {6, 0x4F, 0x4F, "broadwell"},
        {6, 0x56, 0x56, "broadwell"},       {6, 0x4E, 0x4E, "skylake"},
        {6, 0x5E, 0x5E, "skylake"},         {6, 0x8E, 0x8E, "skylake"},
        {6, 0x9E, 0x9E, "skylake"},         {6, 0x55, 0x55, "skylake-x"},
        {6, 0x6A, 0x6C, "icelake-x"},       {6, 0x8F, 0x8F, "sapphire-rapids"},
        {6, 0xCF, 0xCF, "sapphire-rapids"}, {0x17, 0x30, 0xFF, "zen2"},
        {0x19, 0x10, 0x1F, "zen4"},         {0x19, 0x60, 0xAF, "zen4"},
        {0x19, 0x00, 0x5F, "zen3"},         {0x1A, 0x00, 0x7F, "zen5"},
    };
    for (size_t i = 0; i < sizeof ranges / sizeof *ranges; i++) {
        if (family == ranges[i].family && model >= ranges[i].first && model <= ranges[i].last) {
            return find_processor_by_name(ranges[i].name);
        }
    }
    return processors;
}
