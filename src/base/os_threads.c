#define _GNU_SOURCE /* NOLINT: the C library's own switch, for sched_getaffinity() */

#include "base/context.h"
#include "base/os.h"

#if defined(__wasm__)

uint32_t sc_os_core_count(void)
{
    return 1;
}

void sc_os_run_threads(uint32_t count, bool spread, void (*worker)(void *data, uint32_t index), void *data)
{
    (void)count;
    (void)spread;
    worker(data, 0);
}

void sc_os_wait(unsigned waits)
{
    (void)waits;
}

#elif !defined(_WIN32) /* see os_windows.c */

#include <pthread.h>
#include <sched.h>
#include <time.h>
#include <unistd.h>

enum { THREAD_STACK = 8 << 20, YIELDS_BEFORE_SLEEP = 2000 };

uint32_t sc_os_core_count(void)
{
#if defined(__linux__)
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return (uint32_t)CPU_COUNT(&allowed);
#endif
    long online = sysconf(_SC_NPROCESSORS_ONLN);
    return online > 0 ? (uint32_t)online : 1;
}

#if defined(__GLIBC__)
typedef cpu_set_t cores;

/* Keeps new threads off this core, and says whether it did. Each must then take back the `allowed` ones. */
static bool start_elsewhere(pthread_attr_t *attributes, cores *allowed)
{
    int here = sched_getcpu();
    if (here < 0 || sched_getaffinity(0, sizeof *allowed, allowed) != 0)
        return false;
    cpu_set_t others = *allowed;
    CPU_CLR((size_t)here, &others);
    return CPU_COUNT(&others) > 0 && pthread_attr_setaffinity_np(attributes, sizeof others, &others) == 0;
}

static void take_back(const cores *allowed)
{
    sched_setaffinity(0, sizeof *allowed, allowed);
}
#else
typedef int cores;

static bool start_elsewhere(const pthread_attr_t *attributes, const cores *allowed)
{
    (void)attributes;
    (void)allowed;
    return false;
}

static void take_back(const cores *allowed)
{
    (void)allowed;
}
#endif

typedef struct thread {
    pthread_t handle;
    void (*worker)(void *data, uint32_t index);
    void *data;
    uint32_t index;
    const cores *allowed; /* NULL unless it starts on fewer */
} thread;

static void *thread_main(void *argument)
{
    const thread *self = argument;
    if (self->allowed)
        take_back(self->allowed);
    self->worker(self->data, self->index);
    return NULL;
}

void sc_os_run_threads(uint32_t count, bool spread, void (*worker)(void *data, uint32_t index), void *data)
{
    thread threads[SC_MAX_THREADS];
    uint32_t started = 0;
    pthread_attr_t attributes;
    cores allowed;
    if (count > 1 && pthread_attr_init(&attributes) == 0) {
        pthread_attr_setstacksize(&attributes, THREAD_STACK);
        bool narrowed = spread && start_elsewhere(&attributes, &allowed);
        for (; started + 1 < SC_MIN(count, SC_MAX_THREADS); started++) {
            thread *t = &threads[started];
            *t = (thread){
                .worker = worker, .data = data, .index = started + 1, .allowed = narrowed ? &allowed : NULL};
            if (pthread_create(&t->handle, &attributes, thread_main, t) != 0)
                break;
        }
        pthread_attr_destroy(&attributes);
    }
    worker(data, 0);
    while (started)
        pthread_join(threads[--started].handle, NULL);
}

void sc_os_wait(unsigned waits)
{
    if (waits < YIELDS_BEFORE_SLEEP)
        sched_yield();
    else
        nanosleep(&(struct timespec){.tv_nsec = 50000}, NULL);
}

#endif
