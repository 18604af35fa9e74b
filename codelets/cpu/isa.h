/* The instruction sets for which the kernels are compiled. */
#ifndef CODELETS_CPU_ISA_H
#define CODELETS_CPU_ISA_H

/* A processor that supports one also supports the earlier ones. */
enum isa { ISA_BASELINE, ISA_AVX2, ISA_AVX512, ISA_COUNT };

enum isa isa_detect(void);
const char *isa_get_name(enum isa isa);
int isa_get_vector_bytes(enum isa isa);
int isa_count_registers(enum isa isa);

#endif
