/* Which clip sets a prim defines, and where those over it stand among its opinions. */
#include "layer/list_op.h"
#include "stage/clip_set.h"

typedef struct gathering {
    sc_composer *composer;
    const sc_index *index;
    SC_VEC(sc_clip_draft) drafts;
    sc_map places; /* name to one more than its index in `drafts` */
    sc_map ranks;  /* name to its place in the list of the node at hand */
} gathering;

static const sc_value *clips_of(const sc_opinion *opinion)
{
    return sc_spec_typed_field(opinion->spec, SC_T_clips, SC_TYPE_DICTIONARY);
}

static void add_names(sc_list *names, const sc_value *clips, sc_arena *arena)
{
    const sc_field *entries = clips->data;
    sc_token *added = SC_ARRAY(arena, sc_token, clips->count);
    sc_list_op op = {.items[SC_LIST_ADDED] = added};
    for (uint32_t i = 0; added && i < clips->count; i++)
        if (entries[i].name && sc_value_is(&entries[i].value, SC_TYPE_DICTIONARY))
            added[op.counts[SC_LIST_ADDED]++] = entries[i].name;
    sc_value value = sc_value_pointing(SC_TYPE_STRING_LIST_OP, &op, 1);
    sc_list_apply(names, &value, NULL, NULL, arena);
}

/* Each layer of a node adds its sets in name order, and may then edit the list with `clipSets`. */
static void rank_sets(gathering *g, const sc_opinion *opinions, uint32_t count)
{
    sc_arena *scratch = &g->composer->scratch;
    sc_list names = {0};
    for (uint32_t i = count; i--;) {
        if (clips_of(&opinions[i]))
            add_names(&names, clips_of(&opinions[i]), scratch);
        sc_list_apply(&names, sc_spec_typed_field(opinions[i].spec, SC_T_clipSets, SC_TYPE_STRING_LIST_OP),
                      NULL, NULL, scratch);
    }
    sc_map_clear(scratch->context, &g->ranks);
    for (uint32_t i = 0; i < names.count; i++) {
        sc_map_value *rank = sc_map_insert(scratch->context, &g->ranks, names.items[i].key);
        if (rank)
            rank->number = i;
    }
}

static void gather(gathering *g, const sc_opinion *opinion, const sc_field *entry)
{
    scrim_context *context = g->composer->context;
    if (!entry->name || !sc_value_is(&entry->value, SC_TYPE_DICTIONARY)) {
        sc_report(
            g->composer->diagnostics, "bad-clips",
            (sc_place){sc_opinion_layer(g->index, opinion)->identifier, sc_spec_path(context, opinion->spec)},
            "\"%s\" in `clips` is ignored: a clip set is a dictionary with a name",
            sc_token_text(context, entry->name));
        return;
    }
    const sc_map_value *rank = sc_map_find(&g->ranks, entry->name);
    sc_map_value *place = rank ? sc_map_insert(context, &g->places, entry->name) : NULL;
    if (place && !place->number && SC_PUSH(context, &g->drafts, (sc_clip_draft){.name = entry->name}))
        place->number = g->drafts.count;
    if (place && place->number && g->drafts.data)
        sc_clip_draft_add(&g->drafts.data[place->number - 1], opinion, &entry->value, (uint32_t)rank->number);
}

static void gather_all(gathering *g)
{
    const sc_opinion *opinions = g->index->opinions;
    for (uint32_t i = 0, end = 0; i < g->index->count; i++) {
        if (i == end) {
            while (end < g->index->count && opinions[end].node == opinions[i].node)
                end++;
            rank_sets(g, &opinions[i], end - i);
        }
        const sc_value *clips = clips_of(&opinions[i]);
        for (uint32_t k = 0; clips && k < clips->count; k++)
            gather(g, &opinions[i], (const sc_field *)clips->data + k);
    }
}

static int by_rank(const void *a, const void *b, void *user)
{
    (void)user;
    return ((const sc_clip_draft *)a)->rank < ((const sc_clip_draft *)b)->rank ? -1 : 0;
}

const sc_clip_scope *sc_clip_scope_compose(const sc_clip_composer *c, const sc_index *index,
                                           const sc_clip_scope *outer)
{
    scrim_context *context = c->composer->context;
    gathering g = {.composer = c->composer, .index = index};
    sc_arena_reset(&c->composer->scratch);
    c->composer->has_clips = true;
    gather_all(&g);
    sc_sort(g.drafts.data, g.drafts.count, sizeof *g.drafts.data, by_rank, NULL);
    sc_clip_scope *scope =
        sc_composer_keep(c->composer, 1, sizeof *scope + g.drafts.count * sizeof(sc_clip_set *));
    if (scope)
        scope->count = 0;
    for (size_t i = 0; scope && i < g.drafts.count && !sc_composer_failed(c->composer); i++) {
        sc_clip_set *set = g.drafts.data[i].anchor ? sc_clip_set_get(c, index, &g.drafts.data[i]) : NULL;
        if (set)
            scope->sets[scope->count++] = set;
    }
    SC_VEC_FREE(context, &g.drafts);
    sc_map_release(context, &g.places);
    sc_map_release(context, &g.ranks);
    if (!scope || !scope->count)
        return outer;
    scope->outer = outer;
    return scope;
}

static int by_strength(const void *a, const void *b, void *user)
{
    (void)user;
    const sc_clip_use *other = b;
    return sc_clip_use_beats(a, &(sc_opinion){NULL, other->node, other->set->layer}) ? -1 : 0;
}

/* A set speaks in each node that lies at or under its own site. Counts the uses, and lists them in `uses`
 * unless that is NULL. */
static size_t find_uses(scrim_context *context, const sc_index *index, const sc_clip_scope *innermost,
                        sc_clip_use *uses)
{
    size_t count = 0;
    for (uint32_t node = 0; node < index->graph->count; node++) {
        const sc_site *site = &index->graph->nodes[node].site;
        if (site->flags & SC_SITE_INERT)
            continue;
        sc_path path = sc_index_site_path(context, index, node);
        for (const sc_clip_scope *scope = innermost; scope; scope = scope->outer) {
            for (uint32_t i = 0; i < scope->count; i++) {
                sc_clip_set *set = scope->sets[i];
                if (set->stack != site->stack || !sc_path_has_prefix(context, path, set->site))
                    continue;
                if (uses)
                    uses[count] = (sc_clip_use){set, node};
                count++;
            }
        }
    }
    return count;
}

const sc_clips *sc_clips_place(sc_composer *composer, const sc_index *index, const sc_clip_scope *scope)
{
    if (!scope)
        return NULL;
    size_t count = find_uses(composer->context, index, scope, NULL);
    if (count > SC_MIN(composer->context->limits[SCRIM_LIMIT_ARCS], UINT32_MAX / 32)) {
        sc_composer_refuse(composer, SCRIM_LIMIT_ARCS, (sc_place){0, index->path},
                           "a prim has too many clip sets");
        return NULL;
    }
    sc_clips *clips = sc_composer_keep(composer, 1, sizeof *clips + count * sizeof(sc_clip_use));
    if (!clips || sc_composer_failed(composer))
        return NULL;
    clips->scope = scope;
    clips->count = (uint32_t)find_uses(composer->context, index, scope, clips->uses);
    sc_sort(clips->uses, clips->count, sizeof *clips->uses, by_strength, NULL);
    return clips;
}

sc_path sc_clip_use_path(const sc_clip_use *use, const sc_index *index)
{
    scrim_context *context = use->set->stack->root->context;
    return sc_path_replace_prefix(context, sc_index_site_path(context, index, use->node), use->set->site,
                                  use->set->prim);
}
