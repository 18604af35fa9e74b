/* Detects this host's processor through hwloc. */
#include "runtime/platform/processor.h"

#include <stdlib.h>

#include "codelets/cpu/isa.h"

static int get_info_integer(hwloc_obj_t package, const char *name)
{
    const char *text = package != nullptr ? hwloc_obj_get_info_by_name(package, name) : nullptr;
    return text != nullptr ? (int)strtol(text, nullptr, 10) : 0;
}

/* Values that hwloc lacks, as in many virtual machines, keep the table's defaults. */
static void read_cache(hwloc_topology_t topology, hwloc_obj_type_t type, struct cache *cache)
{
    const struct hwloc_obj *found = hwloc_get_obj_by_type(topology, type, 0);
    if (found != nullptr && found->attr->cache.size >= 1024) {
        cache->kibibytes = (int)(found->attr->cache.size / 1024);
        const int ways = found->attr->cache.associativity;
        cache->ways = ways > 0 ? ways : cache->ways;
    }
}

struct processor detect_processor(hwloc_topology_t topology)
{
    hwloc_obj_t package = hwloc_get_obj_by_type(topology, HWLOC_OBJ_PACKAGE, 0);
    struct processor core = *find_processor_by_cpuid(get_info_integer(package, "CPUFamilyNumber"),
                                                     get_info_integer(package, "CPUModelNumber"));
    /* Use the ISA of the kernels that will run: a virtual machine may hide the widest vectors. */
    core.vector_bytes = isa_get_vector_bytes(isa_detect());
    core.registers = isa_count_registers(isa_detect());
    read_cache(topology, HWLOC_OBJ_L1CACHE, &core.l1);
    read_cache(topology, HWLOC_OBJ_L2CACHE, &core.l2);
    return core;
}
