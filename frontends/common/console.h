/* Console output. Only rank 0 prints. */
#ifndef FRONTENDS_COMMON_CONSOLE_H
#define FRONTENDS_COMMON_CONSOLE_H

#include <jansson.h>
#include <toroid.h>

enum { EXIT_USAGE = 2 };

/* The prefix of error messages. */
extern const char *program_name;

void start_mpi(void);
bool is_root_rank(void);
int get_world_size(void);

/* Prints one line on stderr and returns EXIT_FAILURE. */
[[gnu::format(printf, 1, 2)]] int print_error(const char *format, ...);

/* Prints message with a pointer to --help. */
void print_usage_error(const char *message);

/* Like reallocarray and calloc, but allocate at least one element, and exit on failure. */
[[gnu::returns_nonnull]] void *resize_array(void *array, size_t count, size_t size);
[[gnu::returns_nonnull]] void *allocate_zeroed(size_t count, size_t size);

/* Returns status, or EXIT_FAILURE if stdout cannot be flushed. */
int flush_output(int status);

/* Warns if the StarPU or OpenBLAS build cannot use all of a rank's cores. Needs toroid_init. */
void warn_about_idle_cores(FILE *stream);

/* Maps status to an exit status. On failure, prints toroid_error_message(). */
int get_exit_status(toroid_status status);

/* Prints and frees the object. */
void print_json(json_t *object);

/* Like toroid_wait, but shows a progress bar after one second if stderr is a terminal. */
toroid_status wait_with_progress(toroid_request *request);

#endif
