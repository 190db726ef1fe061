/* Point instancers within prototypes multiply. This counts what they come to before any of it is made, and
 * cuts the links that would draw nothing or never end. */
#include "base/error.h"
#include "extract/extractor.h"

enum { MAX_LEVELS = 64 };

/* In doubles, which do not wrap round. */
typedef struct tally {
    double instances, batches;
    unsigned levels; /* of instancers */
    enum { UNCOUNTED, COUNTING, COUNTED } state;
} tally;

static void count_instancer(sc_extractor *x, tally *prototypes, const sc_instancer *instancer, unsigned level,
                            tally *total);

static void count_prototype(sc_extractor *x, tally *prototypes, uint32_t index, unsigned level)
{
    const sc_prototype *prototype = &x->prototypes.data[index];
    tally *total = &prototypes[index];
    total->state = COUNTING;
    for (uint32_t i = 0; i < prototype->part_count; i++) {
        const sc_part *part = &x->parts.data[prototype->first_part + i];
        if (part->instancer != SC_NONE) {
            count_instancer(x, prototypes, &x->instancers.data[part->instancer], level, total);
        } else {
            total->instances++;
            total->batches++;
        }
    }
    total->state = COUNTED;
}

static void count_instancer(sc_extractor *x, tally *prototypes, const sc_instancer *instancer, unsigned level,
                            tally *total)
{
    const uint32_t *starts = x->instances.data[instancer->instances].starts;
    for (uint32_t i = 0; i < instancer->prototype_count; i++) {
        uint32_t index = instancer->prototypes[i];
        if (index == SC_NONE)
            continue;
        const tally *each = &prototypes[index];
        if (each->state == UNCOUNTED && level < MAX_LEVELS)
            count_prototype(x, prototypes, index, level + 1);
        bool ends = each->state == COUNTED && each->levels < MAX_LEVELS;
        if (!ends)
            sc_warn(x->reader.diagnostics, "bad-instancer", sc_place_at(instancer->path),
                    "the prototype <%s> %s, so it is not drawn here",
                    sc_path_text(x->context, x->prototypes.data[index].at.path),
                    each->state == COUNTING ? "leads back to this instancer" : "is nested too deeply");
        if (!ends || each->batches == 0) {
            instancer->prototypes[i] = SC_NONE;
            continue;
        }
        total->instances += each->instances * (starts[i + 1] - starts[i]);
        total->batches += each->batches;
        total->levels = SC_MAX(total->levels, each->levels + 1);
    }
}

scrim_status sc_limit_instancers(sc_extractor *x)
{
    tally *prototypes = sc_arena_zeroed(&x->arena, x->prototypes.count, sizeof(tally)), total = {0};
    for (size_t i = 0; prototypes && i < x->instancers.count; i++) {
        const sc_instancer *instancer = &x->instancers.data[i];
        if (instancer->node == SC_NONE)
            continue;
        count_instancer(x, prototypes, instancer, 0, &total);
        if (total.instances > (double)x->context->limits[SCRIM_LIMIT_INSTANCES])
            return sc_fail_limit(x->context, x->error, SCRIM_LIMIT_INSTANCES,
                                 "%s: the scene has too many point instances",
                                 sc_path_text(x->context, instancer->path));
        if (total.batches > (double)x->context->limits[SCRIM_LIMIT_PRIMS])
            return sc_fail_limit(x->context, x->error, SCRIM_LIMIT_PRIMS,
                                 "%s: the scene has too many prims once its prototypes are expanded",
                                 sc_path_text(x->context, instancer->path));
    }
    return sc_extractor_check(x);
}
