/* A lock for short critical sections. Start it zeroed. */
#ifndef SC_LOCK_H
#define SC_LOCK_H

#include <stdatomic.h>

#include "base/os.h"

typedef struct sc_lock {
    atomic_bool held;
} sc_lock;

static inline bool sc_lock_try(sc_lock *lock)
{
    return !atomic_exchange_explicit(&lock->held, true, memory_order_acquire);
}

static inline void sc_lock_acquire(sc_lock *lock)
{
    for (unsigned waits = 0; !sc_lock_try(lock); waits++)
        sc_os_wait(waits);
}

static inline void sc_lock_release(sc_lock *lock)
{
    atomic_store_explicit(&lock->held, false, memory_order_release);
}

#endif
