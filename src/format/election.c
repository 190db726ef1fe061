#include "format/election.h"

#include "asset/address.h"
#include "format/usdz/rewrite.h"

typedef struct member {
    sc_token identifier;
    bool has_default_prim;
    uint64_t brings; /* a bit for each member that it brings in, directly or not */
} member;

/* The candidates come first among the members, and then the layers that they lead to. */
typedef struct election {
    scrim_context *context;
    sc_assets *assets;
    sc_token package;
    const sc_candidate *candidates;
    size_t candidate_count, count, current;
    member members[SC_MAX_ROOT_CANDIDATES];
} election;

static bool brings(const election *e, size_t from, size_t to)
{
    return e->members[from].brings >> to & 1;
}

static sc_token note_use(void *user, const sc_asset_use *use)
{
    election *e = user;
    if (use->is_deleted || !(use->is_arc || use->field == SC_T_clips))
        return 0;
    sc_token target = sc_assets_resolve(e->assets, e->members[e->current].identifier, use->path, NULL);
    if (!target || sc_address_split(e->context, target).package != e->package)
        return 0;
    size_t at = 0;
    while (at < e->count && e->members[at].identifier != target)
        at++;
    if (at == e->count && at < SC_COUNT(e->members))
        e->members[e->count++].identifier = target;
    if (at < e->count && at != e->current)
        e->members[e->current].brings |= UINT64_C(1) << at;
    return 0;
}

static void read_member(election *e)
{
    member *m = &e->members[e->current];
    sc_token location = m->identifier;
    sc_layer *layer, *copy;
    if (sc_layer_open_decided(e->context, e->assets, &location, &layer, NULL) != SCRIM_OK || !layer)
        return;
    m->has_default_prim = sc_spec_field(&layer->root, SC_T_defaultPrim);
    if (location == m->identifier && sc_layer_rewrite(layer, note_use, e, &copy, NULL) == SCRIM_OK)
        sc_layer_release(copy);
    sc_layer_release(layer);

    for (size_t through = 0; through < e->count; through++)
        for (size_t from = 0; from < e->count; from++)
            if (brings(e, from, through))
                e->members[from].brings |= e->members[through].brings;
}

/* 0 for a candidate that is a part of another. Layers that bring each other in are not parts. */
static unsigned merit(const election *e, size_t index)
{
    for (size_t other = 0; other < e->candidate_count; other++)
        if (brings(e, other, index) && !brings(e, index, other))
            return 0;
    const sc_candidate *candidate = &e->candidates[index];
    const member *m = &e->members[index];
    return 1U + 8U * candidate->leads + 4U * candidate->namesake + 2U * (m->brings != 0) +
           m->has_default_prim;
}

/* The best candidate that is not `winner` and is not brought in by it; SIZE_MAX if there is none. */
static size_t best_besides(const election *e, size_t winner)
{
    size_t best = SIZE_MAX;
    unsigned most = 0;
    for (size_t i = 0; i < e->candidate_count; i++) {
        unsigned own = winner != SIZE_MAX && (i == winner || brings(e, winner, i)) ? 0 : merit(e, i);
        if (own > most) {
            most = own;
            best = i;
        }
    }
    return best;
}

sc_token sc_elect_root(scrim_context *context, sc_assets *assets, sc_token package, sc_token *rival)
{
    election e = {.context = context, .assets = assets, .package = package};
    e.candidates = sc_assets_root_candidates(assets, package, &e.candidate_count);
    for (; e.count < e.candidate_count; e.count++)
        e.members[e.count].identifier = e.candidates[e.count].identifier;
    size_t winner = 0, second = 0;
    /* Deeper layers are read only while they could settle a doubt. */
    for (; e.current < e.count && (second != SIZE_MAX || e.current < e.candidate_count); e.current++) {
        read_member(&e);
        winner = best_besides(&e, SIZE_MAX);
        second = best_besides(&e, winner);
        if (second == SIZE_MAX && e.candidates[winner].leads)
            break;
    }
    if (second != SIZE_MAX)
        *rival = e.candidates[second].identifier;
    return e.candidates[winner].identifier;
}
