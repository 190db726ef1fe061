#include "base/context.h"

#include <stdlib.h>

#include "base/error.h"
#include "base/hash.h"
#include "base/os.h"
#include "base/path.h"
#include "base/token.h"

static const struct {
    const char *name;
    uint64_t initial, ceiling;
} limits[SC_LIMIT_COUNT] = {
#define LIMIT(id, name, initial, ceiling) [id] = {name, initial, ceiling},
    SC_LIMITS(LIMIT)
#undef LIMIT
};

static void *libc_resize(void *user, void *memory, size_t old_size, size_t new_size)
{
    (void)user;
    (void)old_size;
    if (new_size)
        return realloc(memory, new_size);
    free(memory);
    return NULL;
}

static void *refuse(scrim_context *context, bool over_budget)
{
    atomic_store(&context->over_budget, over_budget);
    atomic_fetch_add(&context->failures, 1);
    return NULL;
}

void *sc_refuse(scrim_context *context)
{
    return refuse(context, false);
}

void *sc_resize(scrim_context *context, void *memory, size_t old_size, size_t new_size)
{
    /* An empty block takes a byte, so that NULL always means failure. */
    old_size = memory ? SC_MAX(old_size, 1) : 0;
    new_size = SC_MAX(new_size, 1);
    uint64_t budget = context->limits[SCRIM_LIMIT_MEMORY];
    uint64_t others = atomic_load_explicit(&context->live_bytes, memory_order_relaxed) - old_size;
    if (new_size > old_size && (new_size > budget || others > budget - new_size))
        return refuse(context, true);

    const scrim_allocator *allocator = &context->options.allocator;
    void *resized = allocator->resize(allocator->user, memory, old_size, new_size);
    if (!resized)
        return refuse(context, false);
    atomic_fetch_add_explicit(&context->live_bytes, new_size - old_size, memory_order_relaxed);
    return resized;
}

void *sc_alloc(scrim_context *context, size_t size)
{
    return sc_resize(context, NULL, 0, size);
}

void *sc_alloc_zeroed(scrim_context *context, size_t size)
{
    void *memory = sc_alloc(context, size);
    return memory ? memset(memory, 0, size) : NULL;
}

void sc_free(scrim_context *context, void *memory, size_t size)
{
    if (!memory)
        return;
    size = SC_MAX(size, 1);
    atomic_fetch_sub_explicit(&context->live_bytes, size, memory_order_relaxed);
    scrim_allocator allocator = context->options.allocator;
    allocator.resize(allocator.user, memory, size, 0);
}

scrim_status sc_check(const scrim_context *context, unsigned mark, scrim_status status, scrim_error *error)
{
    if (sc_cancelled(context))
        return sc_fail(error, SCRIM_ERROR_CANCELLED, "cancelled");
    if (sc_mark(context) == mark && status != SCRIM_ERROR_MEMORY)
        return status;
    if (atomic_load(&context->over_budget))
        return sc_fail_limit(context, error, SCRIM_LIMIT_MEMORY, "the work needs too much memory");
    return sc_fail(error, SCRIM_ERROR_MEMORY, "out of memory");
}

void sc_report_progress(const scrim_context *context, const char *activity, uint64_t done, uint64_t total)
{
    const scrim_progress *progress = &context->options.progress;
    if (progress->report)
        progress->report(progress->user, activity, done, total);
}

const char *scrim_version(void)
{
    return SCRIM_VERSION;
}

scrim_context *scrim_context_create(const scrim_context_options *options)
{
    scrim_context_options settings;
    if (SC_COPY_SIZED(scrim_context_options, &settings, options, NULL) != SCRIM_OK)
        return NULL;
    if (!settings.allocator.resize)
        settings.allocator.resize = libc_resize;
    if (!settings.threads)
        settings.threads = sc_os_core_count();
    settings.threads = SC_MIN(settings.threads, SC_MAX_THREADS);

    scrim_context *context = settings.allocator.resize(settings.allocator.user, NULL, 0, sizeof *context);
    if (!context)
        return NULL;
    memset(context, 0, sizeof *context);
    context->options = settings;
    context->seed = sc_hash_mix((uintptr_t)context, (uint64_t)(sc_os_milliseconds() * 1e6));
    atomic_store(&context->live_bytes, sizeof *context);
    atomic_store(&context->idle_threads, settings.threads - 1);
    for (size_t i = 0; i < SC_LIMIT_COUNT; i++)
        context->limits[i] = limits[i].initial;

    sc_tokens_init(context);
    sc_paths_init(context);
    if (sc_mark(context) == 0)
        return context;
    scrim_context_release(context);
    return NULL;
}

void scrim_context_release(scrim_context *context)
{
    if (!context)
        return;
    sc_interner_release(&context->tokens);
    sc_interner_release(&context->paths);
    sc_free(context, context, sizeof *context);
}

const char *scrim_limit_name(scrim_limit limit)
{
    return (size_t)limit < SC_LIMIT_COUNT ? limits[limit].name : NULL;
}

uint64_t sc_limit_ceiling(scrim_limit limit)
{
    return limits[limit].ceiling;
}

uint64_t scrim_context_limit(const scrim_context *context, scrim_limit limit)
{
    return (size_t)limit < SC_LIMIT_COUNT ? context->limits[limit] : 0;
}

void scrim_context_set_limit(scrim_context *context, scrim_limit limit, uint64_t value)
{
    if ((size_t)limit < SC_LIMIT_COUNT)
        context->limits[limit] = value ? SC_MIN(value, limits[limit].ceiling) : limits[limit].initial;
}

void scrim_context_cancel(scrim_context *context, bool cancelled)
{
    atomic_store(&context->cancelled, cancelled);
}
