#include "base/parallel.h"

#include "base/os.h"

enum { SLOTS_PER_THREAD = 2 };

/* Runs `worker` on up to `wanted` threads, the caller's among them. Workers share a queue, so any number of
 * them finishes the work. */
static void run_workers(scrim_context *context, size_t wanted, void (*worker)(void *, uint32_t), void *data)
{
    uint32_t count = (uint32_t)SC_MIN(wanted, context->options.threads);
    const scrim_scheduler *scheduler = &context->options.scheduler;
    if (count > 1 && scheduler->run) {
        scheduler->run(scheduler->user, count, worker, data);
        return;
    }
    unsigned idle = atomic_load(&context->idle_threads), taken;
    do
        taken = SC_MIN(idle, count ? count - 1 : 0);
    while (!atomic_compare_exchange_weak(&context->idle_threads, &idle, idle - taken));
    sc_os_run_threads(taken + 1, context->spreads_threads, worker, data);
    atomic_fetch_add(&context->idle_threads, taken);
}

typedef struct loop {
    atomic_size_t next;
    size_t count;
    void (*task)(void *data, size_t index);
    void *data;
} loop;

static void loop_worker(void *data, uint32_t worker)
{
    (void)worker;
    loop *l = data;
    for (size_t index; (index = atomic_fetch_add(&l->next, 1)) < l->count;)
        l->task(l->data, index);
}

void sc_parallel_for(scrim_context *context, size_t count, void (*task)(void *data, size_t index), void *data)
{
    loop l = {0, count, task, data};
    run_workers(context, count, loop_worker, &l);
}

typedef struct flow {
    const sc_pipeline *pipeline;
    atomic_size_t claimed, committed;
    atomic_bool stopped;
    sc_lock committing;
    atomic_bool built[SC_MAX_THREADS * SLOTS_PER_THREAD];
} flow;

/* Commits the next item if it is built and no other thread is committing. */
static bool try_commit(flow *f)
{
    const sc_pipeline *p = f->pipeline;
    if (!sc_lock_try(&f->committing))
        return false;
    size_t index = atomic_load(&f->committed), slot = index % p->slot_count;
    bool ready = !atomic_load(&f->stopped) && atomic_exchange(&f->built[slot], false);
    if (ready) {
        if (!p->commit(p->data, index, slot))
            atomic_store(&f->stopped, true);
        atomic_store(&f->committed, index + 1);
    }
    sc_lock_release(&f->committing);
    return ready;
}

/* Builds the next item if its slot is free. */
static bool try_build(flow *f)
{
    const sc_pipeline *p = f->pipeline;
    size_t index = atomic_load(&f->claimed);
    if (index >= p->count || index >= atomic_load(&f->committed) + p->slot_count)
        return false;
    if (atomic_compare_exchange_strong(&f->claimed, &index, index + 1)) {
        p->build(p->data, index, index % p->slot_count);
        atomic_store(&f->built[index % p->slot_count], true);
    }
    return true;
}

/* A worker waits only for items that a running worker has claimed, so a scheduler with few threads cannot
 * deadlock it. */
static void flow_worker(void *data, uint32_t worker)
{
    (void)worker;
    flow *f = data;
    unsigned waits = 0;
    while (!atomic_load(&f->stopped) && atomic_load(&f->committed) < f->pipeline->count) {
        if (try_commit(f) || try_build(f))
            waits = 0;
        else
            sc_os_wait(waits++);
    }
}

size_t sc_pipeline_slots(const scrim_context *context)
{
    return context->options.threads > 1 ? (size_t)context->options.threads * SLOTS_PER_THREAD : 1;
}

bool sc_pipeline_run(scrim_context *context, const sc_pipeline *pipeline)
{
    assert(pipeline->slot_count > 0 && pipeline->slot_count <= sc_pipeline_slots(context));
    flow f = {.pipeline = pipeline};
    run_workers(context, SC_MIN(pipeline->count, pipeline->slot_count), flow_worker, &f);
    return !atomic_load(&f.stopped);
}
