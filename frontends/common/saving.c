/* Writes a stream or replaces a file on rank 0, and removes temporary files on signals. */
#include "frontends/common/saving.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <toroid/cleanup.h>

#include "frontends/common/console.h"
#include "support/paths.h"
#include "support/replacement.h"

static const int terminating_signals[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM,
                                          SIGUSR1, SIGUSR2, SIGXCPU};
static constexpr size_t SIGNAL_COUNT = sizeof terminating_signals / sizeof *terminating_signals;

/* The signals that the process inherited as ignored, such as SIGHUP under nohup. */
static bool is_signal_ignored[SIGNAL_COUNT];

/* Runs before MPI_Init, which can load an OpenCL driver that installs handlers of its own. */
[[gnu::constructor]] static void record_ignored_signals(void)
{
    for (size_t i = 0; i < SIGNAL_COUNT; i++) {
        struct sigaction action;
        is_signal_ignored[i] = sigaction(terminating_signals[i], nullptr, &action) == 0 &&
                               action.sa_handler == SIG_IGN;
    }
}

static void clean_up_and_raise(int signal_number)
{
    /* The shared library has a separate registry of temporary files. */
    toroid_remove_temporary_files();
    remove_temporaries();
    signal(signal_number, SIG_DFL);
    raise(signal_number);
}

void install_cleanup_handlers(void)
{
    signal(SIGXFSZ, SIG_IGN);
    for (size_t i = 0; i < SIGNAL_COUNT; i++) {
        signal(terminating_signals[i], is_signal_ignored[i] ? SIG_IGN : clean_up_and_raise);
    }
}

static bool broadcast_result(bool root_result)
{
    int result = root_result;
    if (get_world_size() > 1) {
        MPI_Bcast(&result, 1, MPI_INT, 0, MPI_COMM_WORLD);
    }
    return result;
}

struct path_argument get_trace_argument(const char *trace_option)
{
    return trace_option != nullptr ? (struct path_argument){"--trace", trace_option}
                                   : (struct path_argument){"TOROID_TRACE", getenv("TOROID_TRACE")};
}

bool check_distinct_files(struct path_argument output, struct path_argument other)
{
    const bool conflicts = is_root_rank() && output.path != nullptr && other.path != nullptr &&
                           is_same_file(output.path, other.path);
    if (conflicts) {
        print_error("%s '%s' is the same file as %s '%s'; give %s another path", output.name,
                    output.path, other.name, other.path, output.name);
    }
    return broadcast_result(!conflicts);
}

/* These return an error message, or nullptr. */
static const char *write_stream(const char *path, writer *write, const void *content)
{
    FILE *file = fopen(path, "we");
    if (file == nullptr) {
        return strerror(errno);
    }
    write(file, content);
    const bool is_flushed = fflush(file) == 0 && !ferror(file);
    return fclose(file) == 0 && is_flushed ? nullptr : strerror(errno);
}

static const char *replace_file(struct replacement *replacement, const char *path, writer *write,
                                const void *content)
{
    if (!replacement_open(replacement, path)) {
        return replacement->error_message;
    }
    if (content == nullptr) {
        return nullptr;
    }
    const char *message = write_stream(replacement->temporary_path, write, content);
    return message != nullptr || replacement_commit(replacement) ? message
                                                                 : replacement->error_message;
}

static bool save_on_root(const char *path, writer *write, const void *content)
{
    struct replacement replacement = {};
    struct stat metadata;
    const char *message = nullptr;
    if (stat(path, &metadata) != 0 || S_ISREG(metadata.st_mode) || S_ISDIR(metadata.st_mode)) {
        message = replace_file(&replacement, path, write, content);
    } else if (content != nullptr) {
        /* Pipes and terminals skip the writability check, so that they are opened only once. */
        message = write_stream(path, write, content);
    }
    replacement_close(&replacement);
    if (message != nullptr) {
        print_error("%s: %s", path, message);
    }
    return message == nullptr;
}

bool save_file(const char *path, writer *write, const void *content)
{
    install_cleanup_handlers();
    return broadcast_result(path == nullptr || !is_root_rank() ||
                            save_on_root(path, write, content));
}
