#include "cli/input/each_file.h"

#include "base/platform.h"
#include "base/thread_pool.h"
#include "cli/output/console.h"

#include <pthread.h>

struct workload {
    const char *label;
    size_t count;
    file_work *work;
    void *context;
    struct progress progress;
    pthread_mutex_t lock; /* guards `started` and the progress line */
    size_t started;
};

static void *take_files(void *context)
{
    struct workload *workload = context;
    for (;;) {
        pthread_mutex_lock(&workload->lock);
        size_t index = workload->started++;
        progress_report(&workload->progress, workload->label, MIN(index, workload->count),
                        workload->count);
        pthread_mutex_unlock(&workload->lock);
        if (index >= workload->count)
            return NULL;
        workload->work(workload->context, index);
    }
}

void each_file(const struct arguments *arguments, struct input_request *request, const char *label,
               size_t count, file_work *work, void *context)
{
    size_t jobs = (size_t)option_integer(arguments, OPTION_JOBS, platform_cpu_count());
    size_t workers = MAX(MIN(jobs, count), 1);
    struct workload workload = {
        label, count, work, context, console_progress(), PTHREAD_MUTEX_INITIALIZER};
    request->options.jobs = (unsigned)(jobs / workers);
    struct thread_pool *pool = thread_pool_start((unsigned)workers - 1, take_files, &workload);
    take_files(&workload);
    thread_pool_finish(pool);
}
