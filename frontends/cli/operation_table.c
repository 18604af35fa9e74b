/* Derives the operations from the library's routine table. */
#include "frontends/cli/operation_table.h"

#include <stdio.h>
#include <string.h>
#include <toroid.h>

/* A preset that has a routine's name replaces that routine. */
static const struct preset {
    const char *name, *routine;
    unsigned added_traits, removed_traits;
    const char *methods; /* NULL for all of the routine's */
} PRESETS[] = {
    {"transpose", "add", ALWAYS_TRANSPOSES, HAS_TRANS, nullptr},
    {"redistribute", "add", DOUBLES_BLOCK, HAS_TRANS, "direct, alltoall"},
    /* In a 1xQ grid each rank owns whole columns of A, and reads them only once. */
    {"normal", "normal", HAS_SHIFT | PREFERS_ONE_GRID_ROW, HAS_ALPHA, nullptr},
    {},
};

static void append_to_list(char *list, size_t size, const char *word)
{
    const size_t length = strlen(list);
    snprintf(list + length, size - length, "%s%s", length > 0 ? ", " : "", word);
}

static bool list_contains(const char *list, const char *word)
{
    for (; *list != '\0'; list += strspn(list, ", ")) {
        const size_t length = strcspn(list, ",");
        if (length == strlen(word) && strncmp(list, word, length) == 0) {
            return true;
        }
        list += length;
    }
    return false;
}

const char *find_factor(const char *term)
{
    return strpbrk(term, "ABC");
}

static bool is_matrix(const char *shape)
{
    return shape != nullptr && strchr(shape, '1') == nullptr;
}

static enum matrix_structure read_structure(const char *routine, int index)
{
    static const char *const names[] = {[MATRIX_SYMMETRIC] = "symmetric",
                                        [MATRIX_HERMITIAN] = "hermitian",
                                        [MATRIX_TRIANGULAR] = "triangular",
                                        [MATRIX_TRAPEZOIDAL] = "trapezoidal"};
    const char *name = toroid_get_routine_property(routine, TOROID_ROUTINE_STRUCTURE, index);
    for (int i = MATRIX_SYMMETRIC; i <= MATRIX_TRAPEZOIDAL && name != nullptr; i++) {
        if (strcmp(name, names[i]) == 0) {
            return (enum matrix_structure)i;
        }
    }
    return MATRIX_GENERAL;
}

static unsigned derive_variant_traits(const struct operation_spec *spec)
{
    unsigned traits = spec->structures[INDEX_A] != MATRIX_GENERAL ? HAS_SIDE : 0;
    for (int i = 0; i < MATRIX_COUNT; i++) {
        traits |= spec->structures[i] != MATRIX_GENERAL ? HAS_UPLO : 0;
        traits |= spec->structures[i] == MATRIX_TRIANGULAR ? HAS_DIAG : 0;
    }
    const char *transpose_a =
        toroid_get_routine_property(spec->routine, TOROID_ROUTINE_TRANSPOSE, INDEX_A);
    const char *transpose_b =
        toroid_get_routine_property(spec->routine, TOROID_ROUTINE_TRANSPOSE, INDEX_B);
    if (transpose_a != nullptr) {
        traits |= strcmp(transpose_a, "transpose") == 0 ? HAS_TRANS : HAS_TRANS_A;
    }
    if (transpose_b != nullptr) {
        traits |= traits & HAS_TRANS && strcmp(transpose_b, "transpose") == 0 ? SHARES_TRANS
                                                                              : HAS_TRANS_B;
    }
    return traits;
}

static unsigned derive_traits(const struct operation_spec *spec)
{
    unsigned traits = derive_variant_traits(spec);
    const char *term = nullptr;
    for (int i = 0;
         (term = toroid_get_routine_property(spec->routine, TOROID_ROUTINE_TERM, i)) != nullptr;
         i++) {
        traits |= strstr(term, "alpha") != nullptr ? HAS_ALPHA : 0;
        traits |= strstr(term, "beta") != nullptr ? HAS_BETA : 0;
        traits |= find_factor(find_factor(term) + 1) != nullptr ? HAS_PRODUCT : 0;
        traits |= strstr(term, "A~") != nullptr ? INVERTS_A : 0;
    }
    const char *const *shapes = spec->shapes;
    if (traits & HAS_PRODUCT) {
        traits |= is_matrix(shapes[INDEX_C]) ? IS_COMPUTE_BOUND : 0;
    } else if (shapes[INDEX_A] != nullptr || shapes[INDEX_B] != nullptr) {
        traits |= IS_SUM;
    }
    return traits |
           (is_matrix(shapes[INDEX_A]) && is_matrix(shapes[INDEX_B]) ? HAS_TWO_MATRICES : 0);
}

static void read_shapes(struct operation_spec *spec)
{
    char letters[2 * MATRIX_COUNT + 1] = "";
    int max_count = -1;
    for (int i = 0; i < MATRIX_COUNT; i++) {
        const char *shape = toroid_get_routine_property(spec->routine, TOROID_ROUTINE_SHAPE, i);
        spec->shapes[i] = shape;
        spec->structures[i] = read_structure(spec->routine, i);
        if (shape != nullptr) {
            memcpy(letters + strlen(letters), shape, 2);
            const int count = (shape[0] != '1') + (shape[1] != '1' && shape[1] != shape[0]);
            spec->main_operand = count > max_count ? i : spec->main_operand;
            max_count = count > max_count ? count : max_count;
        }
    }
    int extent_count = 0;
    for (const char *letter = "mnk"; *letter != '\0'; letter++) {
        if (strchr(letters, *letter) != nullptr) {
            spec->extents[extent_count++] = *letter;
        }
    }
    const char *two_extents = strcmp(spec->extents, "nk") == 0 ? "NxK" : "MxN";
    spec->size_format = (const char *[]){"N", "N", two_extents, "MxNxK"}[extent_count];
}

bool find_operation_spec(const char *name, struct operation_spec *spec)
{
    const struct preset *preset = PRESETS;
    while (preset->name != nullptr && strcmp(preset->name, name) != 0) {
        preset++;
    }
    *spec = (struct operation_spec){.name = name,
                                    .routine = preset->name != nullptr ? preset->routine : name};
    const char *method = nullptr;
    for (int i = 0;
         (method = toroid_get_routine_property(spec->routine, TOROID_ROUTINE_METHOD, i)) != nullptr;
         i++) {
        if (preset->methods == nullptr || list_contains(preset->methods, method)) {
            append_to_list(spec->methods, sizeof spec->methods, method);
        }
    }
    read_shapes(spec);
    spec->traits = (derive_traits(spec) | preset->added_traits) & ~preset->removed_traits;
    return spec->shapes[INDEX_C] != nullptr;
}

bool get_operation_spec(int index, struct operation_spec *spec)
{
    const char *routine = nullptr;
    for (int i = 0; (routine = toroid_get_routine_name(i)) != nullptr; i++) {
        if (index-- == 0) {
            return find_operation_spec(routine, spec);
        }
    }
    for (const struct preset *preset = PRESETS; preset->name != nullptr; preset++) {
        if (strcmp(preset->name, preset->routine) != 0 && index-- == 0) {
            return find_operation_spec(preset->name, spec);
        }
    }
    return false;
}

bool operation_lacks_method(const struct operation_spec *spec, const char *method)
{
    bool exists = false;
    struct operation_spec other;
    for (int i = 0; get_operation_spec(i, &other); i++) {
        exists = exists || list_contains(other.methods, method);
    }
    return exists && !list_contains(spec->methods, method);
}

const char *list_operation_names(unsigned traits)
{
    static char names[300];
    names[0] = '\0';
    struct operation_spec spec;
    for (int i = 0; get_operation_spec(i, &spec); i++) {
        if ((traits & ~spec.traits) == 0) {
            append_to_list(names, sizeof names, spec.name);
        }
    }
    return names;
}
