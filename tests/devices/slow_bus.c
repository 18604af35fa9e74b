/* An LD_PRELOAD shim that delays OpenCL's device-to-host copies. On PoCL they complete immediately,
 * which hides races. */
#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#include <CL/cl.h>
#include <dlfcn.h>
#include <pthread.h>
#include <unistd.h>

static void *complete_after_delay(void *delay_event)
{
    usleep(10000);
    clSetUserEventStatus(delay_event, CL_COMPLETE);
    clReleaseEvent(delay_event);
    return nullptr;
}

cl_int clEnqueueReadBuffer(cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_read,
                           size_t offset, size_t size, void *ptr, cl_uint num_events_in_wait_list,
                           const cl_event *event_wait_list, cl_event *event)
{
    typeof(clEnqueueReadBuffer) *original = dlsym(RTLD_NEXT, "clEnqueueReadBuffer");
    if (blocking_read || num_events_in_wait_list > 0) {
        return original(command_queue, buffer, blocking_read, offset, size, ptr,
                        num_events_in_wait_list, event_wait_list, event);
    }
    cl_context context = nullptr;
    clGetCommandQueueInfo(command_queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &context, nullptr);
    cl_event delay_event = clCreateUserEvent(context, nullptr);
    const cl_int error =
        original(command_queue, buffer, blocking_read, offset, size, ptr, 1, &delay_event, event);
    pthread_t thread;
    pthread_create(&thread, nullptr, complete_after_delay, delay_event);
    pthread_detach(thread);
    return error;
}
