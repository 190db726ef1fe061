/* Gives point instances the values of their instancer's primvars. Renderers' instances cannot differ in their
 * materials, so instances with like values are grouped, and each group gets a copy of its prototype whose
 * looks hold those values as constants. The copies share their geometry. A gprim's own primvar wins over an
 * instancer's, and an inner instancer's over an outer one's. */
#include "base/hash.h"
#include "extract/motion.h"

enum {
    MOST_NAMES = 4,     /* primvars of one instancer that looks may read */
    MOST_GROUPS = 512,  /* for one prototype of one instancer; beyond it, near values are merged */
    MOST_STEPS = 256,   /* into which the range of a value is first divided for that */
    MOST_COPIES = 65536 /* of parts; beyond it, no more groups are made */
};

/* Values that instancers hand down, innermost first. */
typedef struct tint {
    const struct tint *outer;
    sc_token name;
    float value[3];
} tint;

typedef struct column {
    sc_token name;
    sc_stream stream; /* 3 floats a value */
    float low[3], high[3];
} column;

typedef struct palette {
    column columns[MOST_NAMES];
    size_t count;
} palette;

typedef struct group {
    double sums[MOST_NAMES][3];
    uint32_t size, next; /* `next` is where its next instance goes in the order */
} group;

typedef struct tinter {
    sc_extractor *x;
    size_t copies;
    sc_map groups;
} tinter;

static uint32_t tint_instancer(tinter *t, uint32_t index, const tint *tints);

/* The primvar that a slot reads and that the subject does not have; else 0. */
static sc_token wanted_name(sc_extractor *x, const sc_subject *subject, const sc_look_input *input)
{
    return input->primvar && input->texture.image == SC_NONE &&
                   !sc_primvar_find(&x->reader, subject->at.prim, subject->primvars, input->primvar).prim
               ? input->primvar
               : 0;
}

static uint32_t tint_look(sc_extractor *x, const sc_subject *subject, uint32_t index, const tint *tints)
{
    sc_look look = x->looks.data[index];
    bool changed = false;
    for (sc_look_input *input = look.inputs; input < look.inputs + SC_SLOT_COUNT; input++) {
        sc_token name = wanted_name(x, subject, input);
        const tint *from = name ? tints : NULL;
        while (from && from->name != name)
            from = from->outer;
        if (from)
            memcpy(input->value, from->value, sizeof input->value);
        if (from || (name && index == SC_DISPLAY_LOOK)) /* display colours may be missing */
            input->primvar = 0;
        changed |= from != NULL;
    }
    uint32_t *known = changed ? sc_filed(x, SC_KEY_LOOK, &look, offsetof(sc_look, name)) : NULL;
    if (known && *known == SC_NONE)
        *known = SC_APPEND(x, &x->looks, look);
    return known && *known != SC_NONE ? *known : index;
}

static uint32_t tint_subject(sc_extractor *x, uint32_t index, const tint *tints)
{
    sc_subject subject = x->subjects.data[index];
    bool changed = false;
    subject.regions = sc_arena_copy(&x->arena, subject.regions, subject.region_count, sizeof(sc_region));
    for (uint32_t i = 0; subject.regions && i < subject.region_count; i++) {
        uint32_t look = tint_look(x, &subject, subject.regions[i].look, tints);
        changed |= look != subject.regions[i].look;
        subject.regions[i].look = look;
    }
    return changed && SC_PUSH(x->context, &x->subjects, subject) ? (uint32_t)x->subjects.count - 1 : index;
}

/* sc_limit_instancers() has bounded the depth and the work of these walks. */
static uint32_t tint_prototype(tinter *t, uint32_t index, const tint *tints)
{
    sc_extractor *x = t->x;
    sc_prototype copy = x->prototypes.data[index];
    uint32_t first = copy.first_part;
    if (!SC_RESERVE(x->context, &x->parts, copy.part_count) || sc_stopped(x->context, x->mark))
        return index;
    copy.first_part = (uint32_t)x->parts.count;
    x->parts.count += copy.part_count;
    t->copies += copy.part_count;
    for (uint32_t i = 0; i < copy.part_count; i++) {
        sc_part part = x->parts.data[first + i];
        if (part.instancer != SC_NONE)
            part.instancer = tint_instancer(t, part.instancer, tints);
        else if (tints)
            part.subject = tint_subject(x, part.subject, tints);
        x->parts.data[copy.first_part + i] = part;
    }
    return SC_PUSH(x->context, &x->prototypes, copy) ? (uint32_t)x->prototypes.count - 1 : index;
}

/* NULL if the instance has none that is finite. */
static const float *value_of(const column *c, size_t instance)
{
    size_t item = c->stream.interpolation == SC_PER_MESH ? 0 : instance;
    if (c->stream.index_count)
        item = item < c->stream.index_count ? (uint32_t)c->stream.indices[item] : SIZE_MAX;
    const float *value = item < c->stream.count ? c->stream.values + 3 * item : NULL;
    return value && sc_fits_float((double)value[0] + value[1] + value[2]) ? value : NULL;
}

static bool load_column(sc_extractor *x, sc_primvar primvar, size_t width, column *out)
{
    const sc_loans *loans = NULL;
    sc_value value = sc_borrow_value(&x->reader, sc_primvar_values(&x->reader, primvar), &loans);
    sc_floats given = sc_value_floats(&value, width, &x->scratch);
    value = sc_borrow_value(&x->reader, sc_primvar_indices(&x->reader, primvar), &loans);
    sc_ints indices = sc_value_ints(&value, &x->scratch);
    float *values = sc_arena_zeroed(&x->scratch, given.count, sizeof(float[3]));
    *out = (column){primvar.name,
                    {values, given.count, indices.data, indices.count, primvar.interpolation},
                    {FLT_MAX, FLT_MAX, FLT_MAX},
                    {-FLT_MAX, -FLT_MAX, -FLT_MAX}};
    for (size_t i = 0; values && i < given.count; i++) {
        memcpy(values + 3 * i, given.data + width * i, width * sizeof *values);
        for (size_t k = 0; k < 3 && isfinite(values[3 * i + k]); k++) {
            out->low[k] = SC_MIN(out->low[k], values[3 * i + k]);
            out->high[k] = SC_MAX(out->high[k], values[3 * i + k]);
        }
    }
    return values && given.count;
}

static void add_columns(sc_extractor *x, const sc_prim *instancer, const sc_subject *subject, palette *p)
{
    for (uint32_t region = 0; region < subject->region_count; region++)
        for (sc_slot slot = 0; slot < SC_SLOT_COUNT && p->count < MOST_NAMES; slot++) {
            sc_token name =
                wanted_name(x, subject, &x->looks.data[subject->regions[region].look].inputs[slot]);
            for (size_t i = 0; i < p->count; i++)
                name = p->columns[i].name == name ? 0 : name;
            sc_primvar primvar = name ? sc_primvar_find(&x->reader, instancer, NULL, name) : (sc_primvar){0};
            p->count += primvar.prim && load_column(x, primvar, sc_slot_width(slot), &p->columns[p->count]);
        }
}

/* Finds the primvars of `prim` that anything under an instancer wants. */
static void gather(sc_extractor *x, const sc_prim *prim, const sc_instancer *instancer, palette *p)
{
    for (uint32_t i = 0; i < instancer->prototype_count; i++) {
        if (instancer->prototypes[i] == SC_NONE)
            continue;
        const sc_prototype *prototype = &x->prototypes.data[instancer->prototypes[i]];
        for (uint32_t k = 0; k < prototype->part_count; k++) {
            const sc_part *part = &x->parts.data[prototype->first_part + k];
            if (part->instancer != SC_NONE)
                gather(x, prim, &x->instancers.data[part->instancer], p);
            else
                add_columns(x, prim, &x->subjects.data[part->subject], p);
        }
    }
}

/* Equal for values in the same one of so many equal `steps` of their range, or for equal values if that is 0.
 */
static uint64_t key_of(const palette *p, size_t instance, uint32_t steps)
{
    uint64_t key = 0;
    for (const column *c = p->columns; c < p->columns + p->count; c++) {
        const float *value = value_of(c, instance);
        for (size_t k = 0; value && k < 3; k++) {
            double range = (double)c->high[k] - c->low[k], number = value[k];
            if (steps)
                number = range > 0 ? SC_MIN(floor((number - c->low[k]) / range * steps), steps - 1) : 0;
            uint64_t bits;
            memcpy(&bits, &number, sizeof bits);
            key = sc_hash_mix(key, bits);
        }
        key = sc_hash_mix(key, !value);
    }
    return key >> 1;
}

/* Numbers each instance's group. False if there are too many, or on failure. */
static bool try_grouping(tinter *t, const palette *p, const uint32_t *order, size_t count, uint32_t steps,
                         uint32_t *groups)
{
    size_t most = steps == 1 || t->copies < MOST_COPIES ? MOST_GROUPS : 1;
    sc_map_clear(t->x->context, &t->groups);
    for (size_t i = 0; i < count; i++) {
        sc_map_value *slot = sc_map_insert(t->x->context, &t->groups, key_of(p, order[i], steps));
        if (!slot || t->groups.count > most)
            return false;
        slot->number = slot->number ? slot->number : t->groups.count;
        groups[i] = (uint32_t)slot->number - 1;
    }
    return true;
}

/* A copy of the prototype with a group's mean values. `member` is one of its instances. */
static uint32_t group_prototype(tinter *t, const palette *p, const group *g, size_t member,
                                uint32_t prototype, const tint *tints)
{
    tint own[MOST_NAMES];
    for (size_t i = 0; i < p->count; i++) {
        if (!value_of(&p->columns[i], member))
            continue;
        own[i] = (tint){tints, .name = p->columns[i].name};
        for (size_t k = 0; k < 3; k++)
            own[i].value[k] = (float)(g->sums[i][k] / g->size);
        tints = &own[i];
    }
    return tint_prototype(t, prototype, tints);
}

/* Sorts one prototype's instances by group, from `given` into `order`, and sets what each of them shows. */
static void tint_run(tinter *t, const palette *p, sc_instancer *instancer, uint32_t which, uint32_t *order,
                     const tint *tints)
{
    sc_extractor *x = t->x;
    const sc_instances *instances = &x->instances.data[instancer->instances];
    uint32_t first = instances->starts[which], count = instances->starts[which + 1] - first, steps = 0;
    const uint32_t *given = instances->order + first;
    uint32_t *of = SC_ARRAY(&x->scratch, uint32_t, count), prototype = instancer->prototypes[which];
    for (; of && !try_grouping(t, p, given, count, steps, of); steps = steps ? steps * 7 / 8 : MOST_STEPS)
        if (steps == 1)
            return;
    size_t group_count = t->groups.count;
    group *groups = sc_arena_zeroed(&x->scratch, group_count, sizeof *groups);
    if (!of || !groups)
        return;
    if (steps)
        sc_warn(x->reader.diagnostics, "approximate-instances", sc_place_at(instancer->path),
                "its primvars have too many values to give each a material, so near ones are merged");
    for (size_t i = 0; i < count; i++) {
        groups[of[i]].size++;
        for (size_t c = 0; c < p->count; c++) {
            const float *value = value_of(&p->columns[c], given[i]);
            for (size_t k = 0; value && k < 3; k++)
                groups[of[i]].sums[c][k] += value[k];
        }
    }
    for (uint32_t g = 0, next = first; g < group_count; next += groups[g++].size)
        groups[g].next = next;
    for (size_t i = 0; i < count; i++)
        order[groups[of[i]].next++] = given[i];
    for (const group *g = groups; g < groups + group_count; g++) {
        uint32_t shown = group_prototype(t, p, g, order[g->next - 1], prototype, tints);
        for (uint32_t at = g->next - g->size; at < g->next; at++)
            instancer->tinted[at] = shown;
    }
    instancer->prototypes[which] = instancer->tinted[first];
}

static const sc_prim *prim_with_primvars(sc_extractor *x, const sc_instancer *instancer)
{
    const sc_prim *prim = sc_stage_find(x->reader.stage, instancer->path).prim;
    return prim && sc_has_property_in(x->context, prim, SC_STR("primvars:")) ? prim : NULL;
}

static sc_instancer tinted_copy(tinter *t, sc_instancer copy, const tint *tints)
{
    sc_extractor *x = t->x;
    sc_instancer given = copy;
    const sc_prim *prim = prim_with_primvars(x, &copy);
    palette p = {.count = 0};
    if (prim)
        gather(x, prim, &copy, &p);
    sc_instances sorted = x->instances.data[copy.instances];
    size_t count = p.count ? sorted.starts[copy.prototype_count] : 0;
    uint32_t *order = sc_arena_copy(&x->arena, sorted.order, count, sizeof *order);
    copy.tinted = p.count ? SC_ARRAY(&x->arena, uint32_t, count) : NULL;
    copy.prototypes = sc_arena_copy(&x->arena, copy.prototypes, copy.prototype_count, sizeof(uint32_t));
    for (uint32_t i = 0; i < copy.prototype_count && !sc_stopped(x->context, x->mark); i++) {
        if (copy.prototypes[i] != SC_NONE && p.count)
            tint_run(t, &p, &copy, i, order, tints);
        else if (copy.prototypes[i] != SC_NONE)
            copy.prototypes[i] = tint_prototype(t, copy.prototypes[i], tints);
    }
    sorted.order = order;
    if (p.count)
        copy.instances = SC_APPEND(x, &x->instances, sorted);
    return sc_stopped(x->context, x->mark) ? given : copy;
}

static uint32_t tint_instancer(tinter *t, uint32_t index, const tint *tints)
{
    sc_instancer copy = tinted_copy(t, t->x->instancers.data[index], tints);
    return SC_PUSH(t->x->context, &t->x->instancers, copy) ? (uint32_t)t->x->instancers.count - 1 : index;
}

static void tint_member(sc_extractor *x, const palette *p, const sc_member_run *run)
{
    tint own[MOST_NAMES];
    const tint *tints = NULL;
    for (size_t i = 0; i < p->count; i++) {
        const float *value = value_of(&p->columns[i], run->instance);
        if (value) {
            own[i] = (tint){tints, p->columns[i].name, {value[0], value[1], value[2]}};
            tints = &own[i];
        }
    }
    for (size_t i = run->first; tints && i < run->end; i++)
        x->scene->placements.data[i].model = tint_subject(x, x->scene->placements.data[i].model, tints);
}

/* Instances that move are nodes, and few enough for each to have its own values. */
static void tint_members(sc_extractor *x)
{
    const sc_member_run *runs = x->animator->member_runs.data;
    for (size_t first = 0, end = 0, count = x->animator->member_runs.count; first < count; first = end) {
        palette p = {.count = 0};
        for (; end < count && runs[end].instancer == runs[first].instancer; end++)
            for (size_t i = runs[end].first; i < runs[end].end; i++)
                add_columns(x, runs[first].instancer, &x->subjects.data[x->scene->placements.data[i].model],
                            &p);
        for (size_t i = first; i < end; i++)
            tint_member(x, &p, &runs[i]);
        sc_arena_reset(&x->scratch);
    }
}

/* Subjects that only had copies made of them would still warn of the primvars that they lack. The parts from
 * `first_copy` on are all that is drawn of any prototype. */
static void retire_originals(sc_extractor *x, size_t first_copy)
{
    bool *used = sc_arena_zeroed(&x->scratch, x->subjects.count, sizeof *used);
    if (!used)
        return;
    for (size_t i = 0; i < x->scene->placements.count; i++)
        used[x->scene->placements.data[i].model] = true;
    for (size_t i = first_copy; i < x->parts.count; i++)
        if (x->parts.data[i].subject != SC_NONE)
            used[x->parts.data[i].subject] = true;
    for (size_t i = 0; i < x->subjects.count; i++)
        if (!used[i])
            x->subjects.data[i].region_count = 0;
}

scrim_status sc_tint_instances(sc_extractor *x)
{
    size_t count = x->instancers.count, first_copy = x->parts.count, plain = 0;
    while (plain < count && !prim_with_primvars(x, &x->instancers.data[plain]))
        plain++;
    if (plain == count && !x->animator->member_runs.count)
        return SCRIM_OK;
    tint_members(x);
    tinter t = {.x = x};
    for (size_t i = 0; i < count; i++) {
        if (x->instancers.data[i].node == SC_NONE)
            continue;
        sc_instancer copy = tinted_copy(&t, x->instancers.data[i], NULL);
        x->instancers.data[i] = copy;
        sc_arena_reset(&x->scratch);
    }
    sc_map_release(x->context, &t.groups);
    retire_originals(x, first_copy);
    return sc_extractor_check(x);
}
