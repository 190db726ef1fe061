/* Carrying out the marks of an update. All cutting back comes first, from the top down, so that each parent
 * is right before its children are looked at; then the cut prims are composed together, and the layers that
 * they need are read together. */
#include "layer/members.h"
#include "stage/updater.h"

/* Parents by depth, and siblings side by side. */
static int mark_order(const void *a, const void *b, void *context)
{
    const sc_prim_mark *x = a, *y = b;
    if (x->parent == y->parent)
        return sc_path_compare(context, x->path, y->path);
    int deeper = (int)sc_path_depth(context, x->parent) - (int)sc_path_depth(context, y->parent);
    return deeper ? deeper : sc_path_compare(context, x->parent, y->parent);
}

static void sort_marks(sc_updater *u)
{
    sc_prim_mark *marks = u->marks.data;
    sc_sort(marks, u->marks.count, sizeof *marks, mark_order, u->stage->context);
    size_t kept = 0;
    for (size_t i = 0; i < u->marks.count; i++) {
        if (kept && marks[kept - 1].parent == marks[i].parent && marks[kept - 1].path == marks[i].path)
            marks[kept - 1].what |= marks[i].what;
        else
            marks[kept++] = marks[i];
    }
    u->marks.count = kept;
}

static void queue(sc_population *p, sc_prim *prim)
{
    (void)SC_PUSH(p->stage->context, &p->waiting, prim);
}

/* NULL if it is masked out, and on failure. */
static sc_prim *add_child(sc_population *p, sc_prim *family, sc_index index)
{
    if (sc_stage_masks(p->stage, index.path))
        return NULL;
    sc_prim *prim = sc_population_admits(p, family, 1) ? sc_live_prim_create(p->made, family, index) : NULL;
    if (prim && !sc_population_enrol(p, prim)) {
        sc_live_prim_remove(p->made, prim);
        return NULL;
    }
    if (prim)
        queue(p, prim);
    return prim;
}

/* Each child that is still there goes to the end, which leaves those that are gone at the start. */
static void list_again(sc_population *p, sc_prim *family)
{
    sc_children children;
    if (!sc_index_children(&p->made->composer, &family->index, &children))
        return;
    const sc_prim *first = NULL;
    for (uint32_t i = 0; i < children.count; i++) {
        sc_prim *prim = sc_composed_at(p->made, children.items[i].path);
        if (!prim && !(prim = add_child(p, family, children.items[i])))
            continue;
        sc_live_prim_unlink(prim);
        sc_live_prim_append(prim);
        first = first ? first : prim;
    }
    while (family->first_child != first)
        sc_live_prim_remove(p->made, family->first_child);
}

/* Where nothing rearranges them, children are in the order of their weakest specs: by opinion from the
 * weakest, and within one by position. A cursor walks over all the specs in that order. */
typedef struct cursor {
    uint32_t opinion, position;
} cursor;

static sc_spec_list members_at(const sc_index *index, uint32_t opinion)
{
    return sc_spec_members(index->opinions[opinion].spec, SC_CHILDREN);
}

static bool step_forward(const sc_index *index, cursor *at)
{
    for (at->position++; at->position >= members_at(index, at->opinion).count; at->position = 0)
        if (!at->opinion--)
            return false;
    return true;
}

static bool step_back(const sc_index *index, cursor *at)
{
    for (; !at->position; at->position = members_at(index, at->opinion).count)
        if (++at->opinion == index->count)
            return false;
    at->position--;
    return true;
}

/* NULL if no opinion has such a child. */
static const sc_spec *weakest_spec(const sc_index *index, sc_token name, uint32_t *opinion)
{
    const sc_spec *spec = NULL;
    for (*opinion = index->count; !spec && *opinion;) {
        const sc_opinion *at = &index->opinions[--*opinion];
        spec = sc_spec_find(sc_opinion_layer(index, at), at->spec, SC_CHILDREN, name);
    }
    return spec;
}

/* The prim that has its place from the spec at the cursor, if there is one and it has been placed. */
static sc_prim *placed_at(const sc_population *p, const sc_index *index, cursor at)
{
    sc_token name = index->opinions[at.opinion].spec->members->lists[SC_CHILDREN].items[at.position]->name;
    uint32_t weakest;
    if (!weakest_spec(index, name, &weakest) || weakest != at.opinion)
        return NULL;
    sc_prim *prim = sc_composed_at(p->made, sc_path_child(p->stage->context, index->path, name));
    return prim && sc_live(prim)->previous ? prim : NULL;
}

/* It looks both ways at once, since either may be a long run of overs on other children. */
static void place(const sc_population *p, sc_prim *prim, cursor ahead)
{
    const sc_index *index = &prim->parent->index;
    for (cursor behind = ahead;;) {
        sc_prim *other;
        if (!step_forward(index, &ahead)) {
            sc_live_prim_append(prim);
            return;
        }
        if ((other = placed_at(p, index, ahead))) {
            sc_live_prim_link(prim, other == prim->parent->first_child ? NULL : sc_live(other)->previous);
            return;
        }
        if (!step_back(index, &behind) || (other = placed_at(p, index, behind))) {
            sc_live_prim_link(prim, other);
            return;
        }
    }
}

static void place_child(sc_population *p, sc_prim *family, sc_path path)
{
    sc_prim *prim = sc_composed_at(p->made, path);
    sc_token name = sc_path_name(p->stage->context, path);
    uint32_t opinion;
    const sc_spec *spec = weakest_spec(&family->index, name, &opinion);
    if (!spec && prim)
        sc_live_prim_remove(p->made, prim);
    else if (spec && (prim || (prim = add_child(p, family,
                                                sc_index_child(&p->made->composer, &family->index, path)))))
        place(p, prim, (cursor){opinion, sc_member_position(spec)});
}

/* Placing many children one at a time is quadratic in their number. */
static bool is_quicker_to_list(const sc_index *index, uint64_t moving)
{
    uint64_t specs = 0;
    for (uint32_t i = 0; i < index->count; i++)
        specs += members_at(index, i).count;
    return moving * moving > 16 * (specs + 1);
}

static void arrange(sc_population *p, sc_prim *family, const sc_prim_mark *marks, size_t count)
{
    size_t moving = 0;
    for (size_t i = 0; i < count; i++)
        moving += (marks[i].what & SC_MARK_PLACE) != 0;
    if (marks[0].what & SC_MARK_ORDER || (moving && (sc_index_rearranges(p->stage->context, &family->index) ||
                                                     is_quicker_to_list(&family->index, moving)))) {
        list_again(p, family);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        sc_prim *prim = marks[i].what & SC_MARK_PLACE ? sc_composed_at(p->made, marks[i].path) : NULL;
        if (prim)
            sc_live_prim_unlink(prim);
    }
    for (size_t i = 0; i < count; i++)
        if (marks[i].what & SC_MARK_PLACE)
            place_child(p, family, marks[i].path);
}

static void mend_family(sc_population *p, const sc_prim_mark *marks, size_t count)
{
    sc_prim *family = sc_live_family(p->made, marks[0].parent);
    if (!family)
        return;
    arrange(p, family, marks, count);
    for (size_t i = 0; i < count; i++) {
        sc_prim *prim = sc_composed_at(p->made, marks[i].path);
        if (!prim || sc_live(prim)->pending)
            continue;
        if (marks[i].what & SC_MARK_RESYNC) {
            sc_live_prim_reset(p->made, prim,
                               sc_index_child(&p->made->composer, &family->index, marks[i].path));
            queue(p, prim);
        } else {
            sc_live_prim_find_opinions(p->made, prim);
        }
    }
}

/* An arc that leads from inside a prototype back to an instance of it can tell which one is the source. */
static void fill_orphans(sc_updater *u)
{
    sc_population *p = &u->population;
    u->altered.count = 0;
    for (sc_live_prototype *orphan;
         !sc_composer_failed(&p->made->composer) && (orphan = sc_live_next_orphan(p->made));) {
        if (!orphan->source) {
            sc_population_fill(p, &orphan->shared, &orphan->instances->prim);
            sc_population_run(p);
        }
        if (orphan->lost != sc_live_family_hash(&orphan->shared.prim))
            (void)SC_PUSH(p->stage->context, &u->altered, orphan);
    }
}

static void check_resynced(sc_updater *u)
{
    sc_composition *made = &u->stage->composed;
    for (; u->checked < u->notice->resynced.count && !sc_composer_failed(&made->composer); u->checked++) {
        sc_prim_at at = sc_stage_find(u->stage, u->notice->resynced.data[u->checked]);
        if (at.prim)
            sc_composition_check_prim(made, (sc_prim *)at.prim, sc_path_depth(u->stage->context, at.path));
    }
}

/* Announcing follows instances outwards, so any cycle through an altered prototype is cut first. */
static void check_altered(sc_updater *u)
{
    sc_composition *made = &u->stage->composed;
    for (size_t i = 0; i < made->prototypes.capacity; i++)
        if (made->prototypes.entries[i].key)
            ((sc_stage_prototype *)made->prototypes.entries[i].value.pointer)->state = SC_PROTOTYPE_UNSEEN;
    for (size_t i = 0; i < u->altered.count; i++) {
        sc_prim *source = &u->altered.data[i]->source->prim;
        sc_composition_check_prim(made, source, sc_path_depth(u->stage->context, source->index.path));
    }
    for (size_t i = 0; i < u->altered.count && !sc_composer_failed(&made->composer); i++)
        sc_announce_instances(u, u->altered.data[i]);
    check_resynced(u);
}

void sc_mend(sc_updater *u)
{
    sc_population *p = &u->population;
    sc_composer *composer = &p->made->composer;
    sort_marks(u);
    const sc_prim_mark *marks = u->marks.data;
    for (size_t first = 0, end = 0; first < u->marks.count && !sc_composer_failed(composer); first = end) {
        while (end < u->marks.count && marks[end].parent == marks[first].parent)
            end++;
        mend_family(p, marks + first, end - first);
    }
    sc_population_run(p);
    fill_orphans(u);
    if (p->made->prototypes.count)
        check_resynced(u);
    if (u->altered.count && !sc_composer_failed(composer))
        check_altered(u);
    /* Which instance a cycle costs depends on the order of the walk, so only a whole walk can say. */
    u->everything |= p->made->has_cycle;
}
