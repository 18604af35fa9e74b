/* A libFuzzer target for the trace readers, the metrics and the HTML page. */
#include <stdlib.h>
#include <string.h>

#include "frontends/report/metrics.h"
#include "frontends/report/page.h"
#include "frontends/report/readers.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Form feeds separate the three files of an FxT directory. */
static bool read_as_directory(struct timeline *timeline, const char *text, size_t size)
{
    FILE *files[3];
    for (int i = 0; i < 3; i++) {
        const char *end = memchr(text, '\f', size);
        const size_t length = end != nullptr ? (size_t)(end - text) : size;
        files[i] = fmemopen((void *)text, length, "r");
        text += length + (end != nullptr);
        size -= length + (end != nullptr);
    }
    const bool is_valid = read_fxt(timeline, &(struct fxt_files){files[0], files[1], files[2]});
    for (int i = 0; i < 3; i++) {
        fclose(files[i]);
    }
    return is_valid;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *text = (const char *)data;
    struct timeline timeline;
    timeline_init(&timeline, "input");
    const bool is_valid = size > 0 && text[0] == '{' ? read_chrome(&timeline, text, size)
                                                     : read_as_directory(&timeline, text, size);
    if (is_valid && timeline.count > 0 && timeline.ranks < 1000) {
        json_t *metrics = json_pack("[o]", compute_metrics(&timeline));
        FILE *null_stream = fopen("/dev/null", "we");
        if (null_stream == nullptr) {
            abort();
        }
        write_page(null_stream, &timeline, metrics);
        fclose(null_stream);
        json_decref(metrics);
    }
    timeline_free(&timeline);
    return 0;
}
