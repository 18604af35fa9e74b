/* Detects the processor's instruction set. */
#include "codelets/cpu/isa.h"

enum isa isa_detect(void)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
        return __builtin_cpu_supports("avx512f") ? ISA_AVX512 : ISA_AVX2;
    }
#endif
    return ISA_BASELINE;
}

const char *isa_get_name(enum isa isa)
{
    static const char *const names[ISA_COUNT] = {"baseline", "AVX2", "AVX-512"};
    return names[isa];
}

int isa_get_vector_bytes(enum isa isa)
{
    return 16 << isa;
}

int isa_count_registers([[maybe_unused]] enum isa isa)
{
#ifdef __x86_64__
    return isa == ISA_AVX512 ? 32 : 16;
#else
    return 32;
#endif
}
