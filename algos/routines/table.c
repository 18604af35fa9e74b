/* Lists and searches the routines. */
#include "algos/routines/table.h"

#include <string.h>

#define ROUTINE(name) &routine_##name,
const struct routine *const routines[] = {
#include "routine_table.def"
    nullptr};

const struct routine *find_routine(const char *name)
{
    const struct routine *const *routine = routines;
    while (*routine != nullptr && (name == nullptr || strcmp((*routine)->name, name) != 0)) {
        routine++;
    }
    return *routine;
}

const struct method *get_method(int index)
{
    for (const struct routine *const *routine = routines; *routine != nullptr; routine++) {
        for (auto method = (*routine)->methods; *method != nullptr; method++) {
            if (index-- == 0) {
                return *method;
            }
        }
    }
    return nullptr;
}
