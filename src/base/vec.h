/* Growable arrays. Declare one as SC_VEC(type) and start it zeroed. The macros evaluate `vec` more than once.
 */
#ifndef SC_VEC_H
#define SC_VEC_H

#include "base/context.h"

#define SC_VEC(type)            \
    struct {                    \
        type *data;             \
        size_t count, capacity; \
    }

/* Makes room for `extra` more items; false on failure. */
#define SC_RESERVE(context, vec, extra)                   \
    ((vec)->capacity - (vec)->count >= (size_t)(extra) || \
     sc_vec_grow(context, &(vec)->data, &(vec)->capacity, (vec)->count, extra, sizeof *(vec)->data))

/* Appends one item; false on failure. */
#define SC_PUSH(context, vec, ...) \
    (SC_RESERVE(context, vec, 1) ? ((vec)->data[(vec)->count] = (__VA_ARGS__), (vec)->count++, true) : false)

#define SC_VEC_FREE(context, vec)                                                                      \
    (sc_free(context, (void *)(vec)->data, (vec)->capacity * sizeof *(vec)->data), (vec)->data = NULL, \
     (void)((vec)->count = (vec)->capacity = 0))

/* `data` is the address of the vector's pointer. */
bool sc_vec_grow(scrim_context *context, void *data, size_t *capacity, size_t count, size_t extra,
                 size_t size);

/* A stable sort that needs no memory. `compare` returns less than 0 when `a` goes first. */
void sc_sort(void *items, size_t count, size_t size, int (*compare)(const void *a, const void *b, void *user),
             void *user);

/* Sorts, and keeps only the last of the items that compare equal. Returns how many are left. */
size_t sc_sort_distinct(void *items, size_t count, size_t size,
                        int (*compare)(const void *a, const void *b, void *user), void *user);

/* A comparison for items that begin with a double, which is not NaN. */
int sc_double_order(const void *a, const void *b, void *unused);

#endif
