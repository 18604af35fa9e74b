/* The tables of commands and options. */
#include "frontends/cli/option_table.h"

const struct command_spec commands[] = {
    [COMMAND_MULTIPLY] = {"multiply", " A B -o C",
                          "Compute alpha op(A) op(B) + beta C0 from .npy or .mtx files", 2,
                          KIND_GEMM},
    [COMMAND_TRANSPOSE] = {"transpose", " A -o B", "Transpose a .npy or .mtx file", 1,
                           KIND_TRANSPOSE},
    [COMMAND_MATVEC] = {"matvec", " A X -o Y",
                        "Compute alpha op(A) x + beta y0 from .npy or .mtx files", 2, KIND_GEMV},
    [COMMAND_BENCH] = {"bench", " OP --size SIZE", "Time and check an operation on random matrices",
                       1, KIND_COUNT},
    [COMMAND_PLAN] = {"plan", " OP --size SIZE",
                      "Rank the methods for an operation on any torus, without running it", 1,
                      KIND_COUNT},
    [COMMAND_REPORT] = {"report", " TRACE...",
                        "Report communication overlap from --trace files or FxT directories",
                        ONE_OR_MORE, KIND_GEMM},
    [COMMAND_INFO] = {"info", "", "Describe the ranks, cores, StarPU, OpenBLAS and the GEMV model",
                      0, KIND_GEMM},
    [COMMAND_SIMULATE] = {"simulate", " OP --size SIZE --torus SHAPE",
                          "Replay an operation on a torus that SimGrid simulates", 1, KIND_COUNT},
};

const struct option_spec option_specs[OPTION_COUNT] = {
    [OUTPUT] = {"output", "FILE", "the result, as .npy or .mtx, or a report's .html page (also -o)",
                FILE_CMDS | REPORT, ANY},
    [SIZE] = {"size", "SIZE", "MxNxK for op(A) MxK and op(B) KxN, or MxN for A; N means all N",
              SIZE_CMDS, ANY},
    [TRANS_A] = {"trans-a", "N|T|C", "A, its transpose or its conjugate transpose", OP_CMDS, GEMM},
    [TRANS_B] = {"trans-b", "N|T|C", "the same for B", OP_CMDS, GEMM},
    [TRANS] = {"trans", "N|T|C", "op(A), when it multiplies a vector", OP_CMDS, 1 << KIND_GEMV},
    [SHIFT] = {"shift", "NUMBER", "in the normal operator A (A^H x) + shift x (default 1)", BENCH,
               NORMAL},
    [PROCESSOR] = {"processor", "NAME", "the processor for the GEMV model, such as zen3,l2=1024",
                   INFO, ANY},
    [CONJUGATE] = {"conjugate", nullptr, "conjugate as well as transpose", OP_CMDS, TRANSPOSE},
    [ALPHA] = {"alpha", "NUMBER", "such as 2.5 or 1-2i (default 1)", RUN_CMDS, ANY & ~NORMAL},
    [BETA] = {"beta", "NUMBER", "the factor of C0 (default 0, or 1 with --add)", RUN_CMDS,
              ANY & ~NORMAL},
    [ADD] = {"add", "FILE", "the matrix C0", FILE_CMDS, ANY},
    [PRECISION] = {"precision", "s|d|c|z", "default: as NumPy promotes the inputs, or d", GRID_CMDS,
                   ANY},
    [BLOCK] = {"block", "N", "the side of a distribution block, 1 to 2^31 - 1 (default 64)",
               OP_CMDS, ANY},
    [GRID] = {"grid", "PxQ", "the process grid (default: the squarest)", GRID_CMDS, ANY},
    [TO_BLOCK] = {"to-block", "N",
                  "the result's block (default: A's, or twice that to redistribute)", SIZE_CMDS,
                  GEADD},
    [TO_GRID] = {"to-grid", "PxQ", "the result's grid (default: A's)", SIZE_CMDS, GEADD},
    [TORUS] = {"torus", "3x3x3x3", "the network that the grid folds onto", ALL_CMDS, ANY},
    [METHOD] = {"method", "NAME", "auto, or one of those below", OP_CMDS, ANY},
    [MEMORY_LIMIT] = {"memory-limit", "512M", "the most workspace on a rank, in bytes, K, M or G",
                      OP_CMDS, ANY},
    [DEVICES] = {"devices", "KIND", "auto, cpu, cuda, opencl, cpu+cuda or cpu+opencl",
                 RUN_CMDS | INFO, ANY},
    [OVERLAP] = {"overlap", "on|off", "off makes each step communicate and only then compute",
                 RUN_CMDS | SIMULATE, ANY},
    [TRACE] = {"trace", "FILE", "record the tasks and transfers, for Perfetto or toroid report",
               RUN_CMDS | SIMULATE, ANY},
    [RANK_GFLOPS] = {"rank-gflops", "X", "a rank's nominal rate (default 60 per worker)", OP_CMDS,
                     ANY},
    [LINK_GBYTES] = {"link-gbytes", "X", "a link's nominal GB/s (default 0.125)", OP_CMDS, ANY},
    [LATENCY_US] = {"latency-us", "X", "a link's nominal latency, above 0 (default 50)", OP_CMDS,
                    ANY},
    [SAME_ARRAY] = {"same-array", nullptr, "in a product, B is the same matrix as A", SIZE_CMDS,
                    GEMM},
    [IN_PLACE] = {"in-place", nullptr, "transpose a square matrix into itself", SIZE_CMDS,
                  TRANSPOSE},
    [REPEAT] = {"repeat", "N", "timed runs after a warm-up, 1 to 10^6 (default 3)", BENCH, ANY},
    [MESSAGES] = {"messages", "N",
                  "approximate number to replay (default 2000 per rank, at least 2e6)", SIMULATE,
                  ANY},
    [CHECK] = {"check", nullptr, "verify the result (bench always does)", RUN_CMDS, ANY},
    [JSON] = {"json", nullptr, "report as one JSON object", ALL_CMDS, ANY},
    [HELP] = {"help", nullptr, "show this help (also -h)", ALL_CMDS, ANY},
    [SHOW_VERSION] = {"version", nullptr, "show the version", ALL_CMDS, ANY},
};

const struct option *get_long_options(void)
{
    static struct option long_options[OPTION_COUNT + 1];
    for (int id = 0; id < OPTION_COUNT; id++) {
        long_options[id] = (struct option){option_specs[id].name, option_specs[id].value != nullptr,
                                           nullptr, FIRST_OPTION_CODE + id};
    }
    return long_options;
}
