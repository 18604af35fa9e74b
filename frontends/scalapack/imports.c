/* Searches the dynamic string tables of the loaded objects. */
#include "frontends/scalapack/imports.h"

#include <link.h>
#include <string.h>

static bool has_string(const struct link_map *object, const char *text)
{
    uintptr_t table = 0;
    size_t size = 0;
    for (const ElfW(Dyn) *entry = object->l_ld; entry != nullptr && entry->d_tag != DT_NULL;
         entry++) {
        table = entry->d_tag == DT_STRTAB ? entry->d_un.d_ptr : table;
        size = entry->d_tag == DT_STRSZ ? entry->d_un.d_val : size;
    }
    /* The loader does not relocate a read-only dynamic section, such as the vDSO's. */
    table += table < object->l_addr ? object->l_addr : 0;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): ELF keeps addresses as integers. */
    const void *strings = (const void *)table;
    return strings != nullptr && memmem(strings, size, text, strlen(text)) != nullptr;
}

bool program_imports_starpu_mpi_init(void)
{
    for (const struct link_map *object = _r_debug.r_map; object != nullptr;
         object = object->l_next) {
        const char *name = basename(object->l_name);
        if (strstr(name, "libtoroid.so") != name && strstr(name, "libstarpu") != name &&
            has_string(object, "starpu_mpi_init")) {
            return true;
        }
    }
    return false;
}
