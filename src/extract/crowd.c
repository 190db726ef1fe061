/* Batches cannot move, nor be skinned. Where a point instancer needs either, each instance becomes a node,
 * and the walk goes through its prototype below that. An instance is known from frame to frame by its id and
 * its prototype, so one that changes prototype is two members that take turns to be seen. */
#include "base/hash.h"
#include "base/number.h"
#include "extract/motion.h"

enum { MAX_DEPTH = 128 };

/* Halves make a rotation wander by about this much. */
static const double half_noise = 2e-3;

/* What the walk would find in a prototype. */
typedef struct survey {
    uint32_t nodes;
    bool moves;
    bool stuck; /* it has a cycle, a reset of the transform or too much in it, so only batches can draw it */
} survey;

static survey survey_prototype(sc_extractor *x, sc_path path, unsigned depth);

static sc_times instance_times(sc_extractor *x, const sc_prim *prim)
{
    static const sc_token arrays[] = {SC_T_positions, SC_T_orientations, SC_T_orientationsf, SC_T_scales,
                                      SC_T_ids,       SC_T_protoIndices, SC_T_invisibleIds};
    sc_timeline timeline = sc_timeline_of(x);
    for (size_t i = 0; i < SC_COUNT(arrays); i++)
        sc_timeline_add(&timeline, prim, arrays[i]);
    sc_timeline_add_rate(&timeline, prim, SC_T_velocities);
    sc_timeline_add_rate(&timeline, prim, SC_T_angularVelocities);
    return sc_timeline_finish(&timeline, &x->scratch);
}

static bool moves_itself(sc_extractor *x, sc_prim_at at)
{
    const sc_facts *facts = sc_may_vary(at.prim) ? sc_facts_of(x, at) : NULL;
    const sc_prim_motion *motion = facts ? facts->motion : NULL;
    return (motion && (motion->transform.count || motion->visibility.count || motion->size)) ||
           (facts && facts->role == SC_ROLE_INSTANCER && instance_times(x, at.prim).count) ||
           sc_property_spec(at.prim, SC_T_primvars_skel_jointIndices);
}

static bool resets(sc_extractor *x, const sc_prim *prim)
{
    sc_names ops = sc_read_names(&x->reader, prim, SC_T_xformOpOrder);
    return ops.count && ops.data[0] == SC_T_resetXformStack;
}

static void survey_prim(sc_extractor *x, sc_prim_at at, unsigned depth, survey *total)
{
    total->stuck |= ++total->nodes > x->context->limits[SCRIM_LIMIT_MOVING_INSTANCES] || depth > MAX_DEPTH;
    total->moves |= moves_itself(x, at);
    if (total->stuck)
        return;
    if (at.prim->type == SC_T_PointInstancer) {
        sc_list targets = sc_forwarded_targets(&x->reader, at, SC_T_prototypes);
        for (uint32_t i = 0; i < targets.count; i++) {
            survey inner = survey_prototype(x, (sc_path)targets.items[i].key, depth + 1);
            total->moves |= inner.moves;
            total->stuck |= inner.stuck;
        }
        return;
    }
    for (const sc_prim *child = sc_prim_first_child(at.prim); child && !total->stuck;
         child = child->next_sibling) {
        if (!sc_is_present(child))
            continue;
        survey_prim(x, (sc_prim_at){child, sc_path_child(x->context, at.path, child->name)}, depth + 1,
                    total);
        total->stuck |= resets(x, child);
    }
}

static survey survey_prototype(sc_extractor *x, sc_path path, unsigned depth)
{
    sc_map_value *known = sc_map_insert(x->context, &x->animator->surveys, path);
    if (known && known->pointer)
        return *(const survey *)known->pointer;
    survey *kept = known ? SC_NEW(&x->arena, survey) : NULL, total = {0};
    if (!kept)
        return total;
    kept->stuck = true; /* for a cycle to find */
    known->pointer = kept;
    sc_prim_at at = sc_find_prototype(x, path);
    if (at.prim && at.prim->flags & SC_PRIM_ACTIVE)
        survey_prim(x, at, depth, &total);
    return *kept = total;
}

typedef struct entry {
    uint64_t id;
    uint32_t prototype, instance;
    uint32_t reading; /* the last that met it */
} entry;

typedef struct roll {
    sc_extractor *x;
    sc_prim_at at;
    uint32_t prototype_count, reading;
    SC_VEC(entry) entries;
    sc_map by_id;
    bool open; /* to new entries */
    bool full;
} roll;

/* Instances that share an id are told apart by their places in the arrays. */
static uint32_t call_entry(roll *r, entry met)
{
    scrim_context *context = r->x->context;
    for (uint64_t key = sc_hash_mix(sc_hash_mix(0, met.id), met.prototype);;
         key = sc_hash_mix(key, met.instance)) {
        sc_map_value *known = sc_map_find(&r->by_id, key >> 1);
        if (!known && r->open) {
            r->full |= r->entries.count >= r->x->animator->nodes_left;
            if (!r->full && SC_PUSH(context, &r->entries, met) &&
                (known = sc_map_insert(context, &r->by_id, key >> 1)))
                known->number = r->entries.count - 1;
        }
        if (!known)
            return SC_NONE;
        entry *found = &r->entries.data[known->number];
        if (found->reading != r->reading) {
            found->reading = r->reading;
            return (uint32_t)known->number;
        }
    }
}

static bool widen(float m[4][4], sc_matrix *wide)
{
    bool finite = true;
    for (int i = 0; i < 16; i++)
        finite &= isfinite(wide->m[i / 4][i % 4] = m[i / 4][i % 4]) != 0;
    return finite;
}

/* Meets each instance that is there at the reader's time. `values` may be NULL. */
static void call_roll(void *user, const sc_reader *reader, sc_matrix *values)
{
    roll *r = user;
    sc_instances instances;
    r->reading++;
    for (size_t i = 0; values && i < r->entries.count; i++)
        values[i].m[0][0] = NAN;
    if (!sc_instances_read(reader, r->at, r->prototype_count, &instances))
        return;
    sc_value ids = sc_read_value(reader, r->at.prim, SC_T_ids);
    for (uint32_t i = 0, prototype = 0; i < instances.starts[r->prototype_count] && !r->full; i++) {
        while (i >= instances.starts[prototype + 1])
            prototype++;
        uint32_t index = call_entry(
            r, (entry){sc_instance_id(&ids, instances.order[i]), prototype, instances.order[i], 0});
        if (!values || index == SC_NONE)
            continue;
        float m[1][4][4];
        sc_instances_matrices(&instances, i, 1, m);
        if (!widen(m[0], &values[index]))
            values[index].m[0][0] = NAN;
    }
}

static void read_presence(void *user, const sc_reader *reader, sc_matrix *values)
{
    call_roll(user, reader, values);
    for (size_t i = 0; i < ((const roll *)user)->entries.count; i++)
        values[i].m[0][0] = !isnan(values[i].m[0][0]);
}

static void open_roll(roll *r, sc_times times)
{
    sc_arena arena = SC_ARENA(r->x->context);
    sc_reader reader = {r->x->reader.stage, r->x->reader.time, &arena, NULL};
    r->open = true;
    for (size_t i = 0; i <= times.count && !r->full; i++) {
        reader.time = i ? times.data[i - 1] : reader.time;
        call_roll(r, &reader, NULL);
        sc_arena_reset(&arena);
    }
    r->open = false;
    sc_arena_release(&arena);
}

/* No members if neither they nor their prototypes move. */
static sc_crowd key_members(roll *r, sc_times times, bool moves)
{
    sc_extractor *x = r->x;
    sc_signal signal = {SC_PROPERTY_MATRIX, r->entries.count, call_roll, r, times,
                        half_noise,         half_noise,       false};
    sc_keyed placed = sc_key(x, r->at.path, &signal);
    signal.property = SC_PROPERTY_VISIBILITY;
    signal.read = read_presence;
    sc_keyed seen = sc_key(x, r->at.path, &signal);
    if (!placed.poses || !seen.poses)
        return (sc_crowd){0};
    for (size_t i = 0; i < signal.count; i++)
        moves |= placed.movements[i].count || seen.movements[i].count;
    sc_crowd crowd = {.members = moves ? SC_ARRAY(&x->arena, sc_member, signal.count) : NULL};
    for (size_t i = 0; crowd.members && i < signal.count; i++) {
        if (isnan(placed.poses[i].m[0][0]) || !SC_PUSH(x->context, &x->scene->transforms, placed.poses[i]))
            continue;
        sc_member *member = &crowd.members[crowd.count++];
        *member = (sc_member){r->entries.data[i].prototype,
                              r->entries.data[i].instance,
                              r->entries.data[i].id,
                              {.transform = (uint32_t)x->scene->transforms.count - 1,
                               .imageable = {.invisible = seen.poses[i].m[0][0] == 0},
                               .motion = &member->motion},
                              {.transform = placed.movements[i], .visibility = seen.movements[i]}};
    }
    return crowd;
}

static sc_crowd gather_crowd(sc_extractor *x, sc_prim_at at, uint32_t prototype_count, bool prototypes_move)
{
    sc_times times = sc_may_vary(at.prim) ? instance_times(x, at.prim) : (sc_times){0};
    roll r = {.x = x, .at = at, .prototype_count = prototype_count};
    if (times.count || prototypes_move)
        open_roll(&r, times);
    if (r.full)
        sc_warn_of_budget(x, at.path, SCRIM_LIMIT_MOVING_INSTANCES);
    sc_crowd crowd = r.entries.count && !r.full ? key_members(&r, times, prototypes_move) : (sc_crowd){0};
    SC_VEC_FREE(x->context, &r.entries);
    sc_map_release(x->context, &r.by_id);
    return crowd;
}

sc_token sc_member_name(sc_extractor *x, const sc_member *member, const sc_prim *prototype)
{
    char id[1 + SC_NUMBER_SIZE] = " ";
    size_t size = 1 + sc_format_int(id + 1, (int64_t)member->id);
    return sc_token_join(x->context, sc_token_str(x->context, prototype->name), (sc_str){id, size});
}

sc_crowd sc_crowd_of(sc_extractor *x, sc_prim_at at, const sc_facts *facts)
{
    if (x->only.items)
        return (sc_crowd){0};
    sc_animator *animator = x->animator;
    sc_list targets = sc_forwarded_targets(&x->reader, at, SC_T_prototypes);
    uint32_t key[] = {facts->id, targets.count, 0};
    for (uint32_t i = 0; i < targets.count; i++)
        key[2] |= survey_prototype(x, (sc_path)targets.items[i].key, 0).moves;
    uint32_t *known = sc_filed(x, SC_KEY_CROWD, key, sizeof key);
    if (known && *known == SC_NONE) {
        sc_crowd gathered = gather_crowd(x, at, targets.count, key[2]);
        *known = SC_APPEND(x, &animator->crowds, gathered);
    }
    if (!known || *known == SC_NONE || !animator->crowds.data[*known].count)
        return (sc_crowd){0};

    sc_crowd crowd = animator->crowds.data[*known];
    uint64_t nodes = 0;
    bool stuck = false;
    for (uint32_t i = 0; i < crowd.count; i++) {
        survey each = survey_prototype(x, (sc_path)targets.items[crowd.members[i].prototype].key, 0);
        nodes += 1 + each.nodes;
        stuck |= each.stuck;
    }
    if (nodes > animator->nodes_left) {
        sc_warn_of_budget(x, at.path, SCRIM_LIMIT_MOVING_INSTANCES);
        return (sc_crowd){0};
    }
    if (stuck) {
        sc_warn(x->reader.diagnostics, "held-still", sc_place_at(at.path),
                "a prototype resets its transform, contains itself or is too deep, so the instances hold "
                "their pose");
        return (sc_crowd){0};
    }
    animator->nodes_left -= nodes;
    sc_path *paths = SC_ARRAY(&x->arena, sc_path, targets.count);
    for (uint32_t i = 0; paths && i < targets.count; i++)
        paths[i] = (sc_path)targets.items[i].key;
    return (sc_crowd){crowd.members, paths ? crowd.count : 0, paths, facts->has_primvars};
}
