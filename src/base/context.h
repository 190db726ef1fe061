/* The context: heap, limits, cancellation and the intern tables.
 *
 * Running out of memory is remembered. Code must stay safe when an allocation fails, but need not pass the
 * failure up through every helper: a whole operation takes sc_mark() first, and sc_check() before it
 * publishes anything. That is what lets tokens and paths be made without a status. */
#ifndef SC_CONTEXT_H
#define SC_CONTEXT_H

#include <stdatomic.h>

#include "base/base.h"
#include "base/intern.h"
#include "base/limits.h"
#include "base/sized.h"

struct scrim_context {
    scrim_context_options options;
    uint64_t limits[SC_LIMIT_COUNT];
    atomic_size_t live_bytes;
    atomic_uint failures;    /* allocations refused so far */
    atomic_bool over_budget; /* the latest refusal came from SCRIM_LIMIT_MEMORY */
    atomic_bool cancelled;
    atomic_uint idle_threads; /* how many more the default scheduler may start */
    bool spreads_threads;     /* only in the command, as a host's sandbox may forbid choosing cores */
    uint64_t seed;            /* of hashes, so that no file can be made of names that all collide */
    sc_interner tokens;
    sc_interner paths;
};

/* All return NULL on failure, and only then. Freeing NULL does nothing. */
void *sc_alloc(scrim_context *context, size_t size);
void *sc_alloc_zeroed(scrim_context *context, size_t size);
void *sc_resize(scrim_context *context, void *memory, size_t old_size, size_t new_size);
void sc_free(scrim_context *context, void *memory, size_t size);

/* Records a request that cannot be met, such as one whose size overflows. Returns NULL. */
void *sc_refuse(scrim_context *context);

static inline unsigned sc_mark(const scrim_context *context)
{
    return atomic_load_explicit(&context->failures, memory_order_relaxed);
}

static inline bool sc_cancelled(const scrim_context *context)
{
    return atomic_load_explicit(&context->cancelled, memory_order_relaxed);
}

/* Whether carrying on is pointless. Long loops poll it. */
static inline bool sc_stopped(const scrim_context *context, unsigned mark)
{
    return sc_mark(context) != mark || sc_cancelled(context);
}

/* The verdict on work that began at `mark` and ended with `status`. Lost memory and cancellation outrank any
 * other outcome, since they may have caused it. */
SCRIM_NODISCARD scrim_status sc_check(const scrim_context *context, unsigned mark, scrim_status status,
                                      scrim_error *error);

/* The most that a limit can be raised to. */
uint64_t sc_limit_ceiling(scrim_limit limit);

void sc_report_progress(const scrim_context *context, const char *activity, uint64_t done, uint64_t total);

#endif
