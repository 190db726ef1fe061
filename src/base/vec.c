#include "base/vec.h"

bool sc_vec_grow(scrim_context *context, void *data, size_t *capacity, size_t count, size_t extra,
                 size_t size)
{
    size_t most = SIZE_MAX / 2 / size;
    if (count > most || extra > most - count)
        return sc_refuse(context) != NULL;
    size_t wanted = SC_MAX(count + extra, SC_MAX(*capacity * 2, 8));
    void *items;
    memcpy(&items, data, sizeof items);
    items = sc_resize(context, items, *capacity * size, wanted * size);
    if (!items)
        return false;
    memcpy(data, &items, sizeof items);
    *capacity = wanted;
    return true;
}

typedef struct sorter {
    char *items;
    size_t size;
    int (*compare)(const void *a, const void *b, void *user);
    void *user;
} sorter;

static bool before(const sorter *s, size_t a, size_t b)
{
    return s->compare(s->items + a * s->size, s->items + b * s->size, s->user) < 0;
}

static void reverse(const sorter *s, size_t begin, size_t end)
{
    for (; begin + 1 < end; begin++, end--) {
        char *a = s->items + begin * s->size, *b = s->items + (end - 1) * s->size;
        for (size_t i = 0; i < s->size; i++) {
            char held = a[i];
            a[i] = b[i];
            b[i] = held;
        }
    }
}

/* The first place in [begin, end) whose item goes after `pivot`; ties stay on the side the pivot came from.
 */
static size_t split_point(const sorter *s, size_t begin, size_t end, size_t pivot)
{
    while (begin < end) {
        size_t middle = begin + (end - begin) / 2;
        if (pivot < middle ? before(s, middle, pivot) : !before(s, pivot, middle))
            begin = middle + 1;
        else
            end = middle;
    }
    return begin;
}

/* Merges two sorted runs in place: halve the longer, rotate the crossed parts, and merge each side. */
static void merge(const sorter *s, size_t begin, size_t middle, size_t end)
{
    if (begin == middle || middle == end || !before(s, middle, middle - 1))
        return;
    size_t left, right;
    if (middle - begin >= end - middle) {
        left = begin + (middle - begin) / 2;
        right = split_point(s, middle, end, left);
    } else {
        right = middle + (end - middle) / 2;
        left = split_point(s, begin, middle, right);
    }
    reverse(s, left, middle);
    reverse(s, middle, right);
    reverse(s, left, right);
    size_t joint = left + (right - middle);
    merge(s, begin, left, joint);
    merge(s, joint, right, end);
}

void sc_sort(void *items, size_t count, size_t size, int (*compare)(const void *a, const void *b, void *user),
             void *user)
{
    sorter s = {items, size, compare, user};
    for (size_t run = 1; run < count; run *= 2)
        for (size_t begin = 0; begin + run < count; begin += 2 * run)
            merge(&s, begin, begin + run, SC_MIN(begin + 2 * run, count));
}

size_t sc_sort_distinct(void *items, size_t count, size_t size,
                        int (*compare)(const void *a, const void *b, void *user), void *user)
{
    sc_sort(items, count, size, compare, user);
    sorter s = {items, size, compare, user};
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (i + 1 == count || before(&s, i, i + 1))
            memmove(s.items + kept++ * size, s.items + i * size, size);
    return kept;
}

int sc_double_order(const void *a, const void *b, void *unused)
{
    (void)unused;
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}
