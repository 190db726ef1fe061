/* Much of a short run is the kernel handing out fresh pages, one fault for each. So freed memory is kept for
 * use again, and the heap is asked for in huge pages. */
#define _DEFAULT_SOURCE
#include "heap.h"

#include <stdint.h>
#include <stdlib.h>

#if defined(__GLIBC__)
#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MIB = 1 << 20, HUGE_PAGE = 2 * MIB, AT_ONCE = 64 * MIB, OWN_MAPPING_FROM = 8 * MIB };

void app_prepare_brief_heap(void)
{
    mallopt(M_ARENA_MAX, 1);
    mallopt(M_MMAP_THRESHOLD, OWN_MAPPING_FROM);
    mallopt(M_TRIM_THRESHOLD, 2 * AT_ONCE);
    mallopt(M_TOP_PAD, AT_ONCE);
    char *start = sbrk(0);
    void *volatile first = malloc(MIB / 4); /* more than the heap has, so that it grows now */
    char *end = sbrk(0);
    start += HUGE_PAGE - (uintptr_t)start % HUGE_PAGE;
    if (end > start)
        madvise(start, (size_t)(end - start), MADV_HUGEPAGE);
    free(first);
}
#else
void app_prepare_brief_heap(void)
{
}
#endif
