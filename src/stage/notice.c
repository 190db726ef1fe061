#include "stage/notice.h"

static int path_order(const void *a, const void *b, void *context)
{
    return sc_path_compare(context, *(const sc_path *)a, *(const sc_path *)b);
}

static int info_order(const void *a, const void *b, void *context)
{
    const sc_info_change *x = a, *y = b;
    return x->prim != y->prim ? sc_path_compare(context, x->prim, y->prim)
                              : sc_token_byte_order(&x->property, &y->property, context);
}

/* In this order a path comes just before its descendants. */
void sc_notice_settle(scrim_context *context, sc_notice *notice)
{
    sc_path *resynced = notice->resynced.data;
    sc_sort(resynced, notice->resynced.count, sizeof *resynced, path_order, context);
    notice->everything |= notice->resynced.count && resynced[0] == SC_PATH_ROOT;
    if (notice->everything)
        notice->resynced.count = notice->info.count = 0;
    size_t tops = 0;
    for (size_t i = 0; i < notice->resynced.count; i++)
        if (!tops || !sc_path_has_prefix(context, resynced[i], resynced[tops - 1]))
            resynced[tops++] = resynced[i];
    notice->resynced.count = tops;

    sc_info_change *info = notice->info.data;
    size_t count = sc_sort_distinct(info, notice->info.count, sizeof *info, info_order, context);
    notice->info.count = 0;
    for (size_t i = 0, passed = 0; i < count; i++) {
        while (passed < tops && sc_path_compare(context, resynced[passed], info[i].prim) <= 0)
            passed++;
        if (!passed || !sc_path_has_prefix(context, info[i].prim, resynced[passed - 1]))
            info[notice->info.count++] = info[i];
    }
}

void sc_notice_clear(sc_notice *notice)
{
    notice->resynced.count = notice->info.count = 0;
    notice->everything = false;
}

void sc_notice_release(scrim_context *context, sc_notice *notice)
{
    SC_VEC_FREE(context, &notice->resynced);
    SC_VEC_FREE(context, &notice->info);
    notice->everything = false;
}
