/* Kernel calls on OpenCL devices, through CLBlast. */
#include "codelets/devices/backend.h"

#ifdef HAVE_OPENCL

#include <clblast_c.h>
#include <complex.h>

enum { MAX_PLATFORMS = 4 }; /* as many as StarPU enumerates */

static const char axpby_source[] = {
#embed "axpby.h" suffix(, )
#embed "axpby.cl" suffix(, 0)
};

static const char entry_source[] =
    "__kernel void axpby(struct axpby_task task, GLOBAL const REAL *source, GLOBAL REAL *target, "
    "GLOBAL const long *offsets)"
    "{ update_element(task, source, target, offsets, get_group_id(0), get_local_id(0)); }";

/* For double precision, and single. */
static thread_local cl_kernel axpby_kernels[2];

static void check_error(cl_int error)
{
    if (error != CL_SUCCESS) {
        STARPU_OPENCL_REPORT_ERROR(error);
    }
}

static void check_blas(CLBlastStatusCode status)
{
    if (status != CLBlastSuccess) {
        STARPU_ABORT_MSG("CLBlast failed with status %d", (int)status);
    }
}

static void add_device(struct device_list *list, cl_device_id id, unsigned index)
{
    cl_device_fp_config doubles = 0;
    cl_ulong bytes = 0;
    clGetDeviceInfo(id, CL_DEVICE_DOUBLE_FP_CONFIG, sizeof doubles, &doubles, nullptr);
    clGetDeviceInfo(id, CL_DEVICE_GLOBAL_MEM_SIZE, sizeof bytes, &bytes, nullptr);
    if (doubles != 0 && list->count < MAX_DEVICES) {
        list->devices[list->count++] = (struct device){index, (int64_t)bytes, 1 + index};
    }
}

/* In the order in which StarPU numbers them. */
static void add_devices(struct device_list *list, cl_device_type type)
{
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint platform_count = 0;
    if (clGetPlatformIDs(MAX_PLATFORMS, platforms, &platform_count) != CL_SUCCESS) {
        return;
    }
    unsigned index = 0;
    for (cl_uint p = 0; p < platform_count && p < MAX_PLATFORMS; p++) {
        cl_device_id ids[STARPU_MAXOPENCLDEVS];
        cl_uint count = 0;
        const cl_int error = clGetDeviceIDs(platforms[p], type, STARPU_MAXOPENCLDEVS, ids, &count);
        for (cl_uint i = 0; error == CL_SUCCESS && i < count && index < STARPU_MAXOPENCLDEVS; i++) {
            add_device(list, ids[i], index++);
        }
    }
}

static void list_devices(struct device_list *list)
{
    add_devices(list, CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_ACCELERATOR);
    list->on_cpus = list->count == 0;
    if (list->on_cpus) {
        add_devices(list, CL_DEVICE_TYPE_CPU);
    }
}

static void configure_workers(struct starpu_conf *configuration, const struct device_list *chosen)
{
    configuration->nopencl = chosen->count;
    configuration->use_explicit_workers_opencl_gpuid = 1;
    for (int i = 0; i < chosen->count; i++) {
        configuration->workers_opencl_gpuid[i] = chosen->devices[i].number;
    }
}

static cl_command_queue *get_queue(void)
{
    static thread_local cl_command_queue current;
    starpu_opencl_get_current_queue(&current);
    return &current;
}

static cl_context get_context(void)
{
    cl_context current = nullptr;
    starpu_opencl_get_current_context(&current);
    return current;
}

static void *allocate_memory(const void *content, size_t bytes)
{
    cl_int error = CL_SUCCESS;
    const cl_mem_flags flags =
        content != nullptr ? CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR : CL_MEM_READ_WRITE;
    cl_mem memory = clCreateBuffer(get_context(), flags, bytes, (void *)content, &error);
    check_error(error);
    return memory;
}

static void release_memory(void *memory)
{
    check_error(clReleaseMemObject(memory));
}

static void copy_memory(struct array to, struct array from, size_t bytes)
{
    check_error(clEnqueueCopyBuffer(*get_queue(), from.memory, to.memory, get_byte_offset(&from),
                                    get_byte_offset(&to), bytes, 0, nullptr, nullptr));
}

/* In each precision. */
struct scalar {
    float s;
    double d;
    cl_float2 c;
    cl_double2 z;
};

static struct scalar make_scalar(double complex x)
{
    const float real = (float)creal(x);
    return (struct scalar){real, creal(x), {{real, (float)cimag(x)}}, {{creal(x), cimag(x)}}};
}

static CLBlastTranspose get_op(const struct array *array)
{
    if (!array->transposed) {
        return CLBlastTransposeNo;
    }
    return array->conjugated ? CLBlastTransposeConjugate : CLBlastTransposeYes;
}

#define LOCATE(array) (array).memory, get_byte_offset(&(array)) / kernel_call_get_element_size(call)

#define GEMM(routine, part)                                                                        \
    routine(CLBlastLayoutColMajor, get_op(&call->a), get_op(&call->b), call->m, call->n, call->k,  \
            make_scalar(call->alpha).part, LOCATE(call->a), call->a.ld, LOCATE(call->b),           \
            call->b.ld, make_scalar(call->beta).part, LOCATE(call->target), call->target.ld,       \
            get_queue(), nullptr)

static void run_gemm(const struct kernel_call *call)
{
    check_blas(IN_PRECISION(call, GEMM, CLBlast, gemm));
}

#define GEMV(routine, part)                                                                        \
    routine(CLBlastLayoutColMajor, get_op(&call->a), call->a.transposed ? call->k : call->m,       \
            call->a.transposed ? call->m : call->k, make_scalar(call->alpha).part,                 \
            LOCATE(call->a), call->a.ld, LOCATE(call->b), kernel_call_get_increment(call),         \
            make_scalar(call->beta).part, LOCATE(call->target), 1, get_queue(), nullptr)

static void run_gemv(const struct kernel_call *call)
{
    check_blas(IN_PRECISION(call, GEMV, CLBlast, gemv));
}

static cl_kernel build_kernel(bool single)
{
    const char *sources[] = {"#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n#define GLOBAL "
                             "__global\n#define FUNCTION\n",
                             single ? "#define REAL float\n" : "#define REAL double\n",
                             axpby_source, entry_source};
    cl_int error = CL_SUCCESS;
    cl_program program = clCreateProgramWithSource(get_context(), 4, sources, nullptr, &error);
    check_error(error);
    check_error(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr));
    cl_kernel kernel = clCreateKernel(program, "axpby", &error);
    check_error(error);
    clReleaseProgram(program);
    return kernel;
}

static void run_axpby(const struct axpby_task *task, bool single, void *source, void *target,
                      void *offsets, size_t groups)
{
    cl_kernel kernel = axpby_kernels[single] =
        axpby_kernels[single] != nullptr ? axpby_kernels[single] : build_kernel(single);
    cl_mem buffers[] = {source, target, offsets};
    check_error(clSetKernelArg(kernel, 0, sizeof *task, task));
    for (cl_uint i = 0; i < 3; i++) {
        check_error(clSetKernelArg(kernel, 1 + i, sizeof(cl_mem), &buffers[i]));
    }
    const size_t sizes[2] = {groups * GROUP_SIZE, GROUP_SIZE};
    check_error(clEnqueueNDRangeKernel(*get_queue(), kernel, 1, nullptr, &sizes[0], &sizes[1], 0,
                                       nullptr, nullptr));
}

static void wait_for_queue(void)
{
    check_error(clFinish(*get_queue()));
}

static void close_worker(void *)
{
    for (int single = 0; single < 2; single++) {
        if (axpby_kernels[single] != nullptr) {
            clReleaseKernel(axpby_kernels[single]);
            axpby_kernels[single] = nullptr;
        }
    }
    CLBlastClearCache();
}

const struct backend backend_opencl = {
    "opencl", STARPU_OPENCL_WORKER, STARPU_OPENCL, "STARPU_LIMIT_OPENCL_MEM", 0,
    "OpenCL finds no device with double precision; install its "
    "driver, or pocl-opencl-icd for the CPU",
    /* In the order of the struct's callbacks. */
    list_devices, configure_workers, allocate_memory, release_memory, copy_memory, run_gemm,
    run_gemv, run_axpby, wait_for_queue, close_worker};

#else

const struct backend backend_opencl = {
    "opencl", .unavailable_reason = "this Toroid was built without OpenCL, which needs CLBlast "
                                    "(libclblast-dev) and a StarPU with OpenCL"};

#endif
