/* Finds what deforms each gprim, and makes the scene's skeletons. */
#include "extract/motion.h"
#include "schema/shape.h"

/* Halves make a scale wander by about this much. */
static const double half_noise = 1e-3;

/* Clients invert bind matrices in floats, and refuse a tiny determinant. Binding in a larger space, for the
 * joints and the vertices alike, changes nothing that is seen. */
static double choose_bind_scale(const sc_skel_joints *joints)
{
    double least = 1, scale = 1;
    for (uint32_t i = 0; i < joints->names.count; i++)
        least = SC_MIN(least, fabs(sc_matrix_determinant3(&joints->bind[i])));
    while (least * scale * scale * scale < 1e-8 && scale < 0x1p40)
        scale *= 16;
    return scale;
}

static sc_matrix uniform_scale(double factor)
{
    return sc_matrix_scale((const double[]){factor, factor, factor});
}

static bool pose_rig(sc_extractor *x, sc_rig *rig)
{
    const sc_skel_joints *joints = &rig->joints;
    uint32_t count = joints->names.count;
    if (!(rig->skin = SC_ARRAY(&x->arena, sc_matrix, count + 1)))
        return false;
    rig->bind_scale = choose_bind_scale(joints);
    rig->skin[count] = uniform_scale(1 / rig->bind_scale);
    sc_skel_pose(&x->reader, joints, rig->skin);
    for (uint32_t i = 0; i < count; i++)
        if (joints->parents[i] != SC_NONE)
            rig->skin[i] = sc_matrix_multiply(&rig->skin[i], &rig->skin[joints->parents[i]]);
    for (uint32_t i = 0; i < count; i++) {
        sc_matrix unbind = sc_matrix_multiply(&rig->skin[count], &joints->unbind[i]);
        rig->skin[i] = sc_matrix_multiply(&unbind, &rig->skin[i]);
    }
    return true;
}

static uint32_t facts_id(sc_extractor *x, sc_prim_at at)
{
    const sc_facts *facts = at.prim ? sc_facts_of(x, at) : NULL;
    return facts ? facts->id : SC_NONE;
}

static uint32_t rig_of(sc_extractor *x, const sc_skel_binding *binding)
{
    uint32_t key[] = {facts_id(x, binding->skeleton), facts_id(x, binding->animation)};
    uint32_t *known = sc_filed(x, SC_KEY_RIG, key, sizeof key);
    if (known && *known == SC_NONE)
        *known = SC_APPEND(x, &x->animator->rigs, (sc_rig){.binding = *binding, .skeleton = SC_NONE});
    return known ? *known : SC_NONE;
}

/* A skeleton that only gives weights to blend shapes needs no joints, so they are read on demand. */
static bool can_skin(sc_extractor *x, sc_rig *rig)
{
    if (!rig->joints.parents) {
        sc_reader keeping = x->reader;
        keeping.arena = &x->arena;
        rig->valid = sc_skel_joints_read(&keeping, &rig->binding, &rig->joints) && pose_rig(x, rig);
    }
    return rig->valid;
}

static uint32_t add_deformer(sc_extractor *x, const sc_facts *facts, sc_deformer deformer, uint32_t rig)
{
    enum { GPRIM, SKELETON, POSE, OWNERS, SUBSHAPES = OWNERS + SC_SKEL_ATTRIBUTES };
    size_t count = SUBSHAPES + (size_t)deformer.subshapes.count;
    uint32_t *key = SC_ARRAY(&x->scratch, uint32_t, count);
    if (!key)
        return SC_NONE;
    key[GPRIM] = facts->id;
    key[SKELETON] = facts_id(x, deformer.binding.skeleton);
    key[POSE] = deformer.frozen ? rig : SC_NONE;
    for (size_t i = 0; i < SC_SKEL_ATTRIBUTES; i++)
        key[OWNERS + i] = facts_id(x, deformer.binding.owners[i]);
    for (size_t i = 0; i < deformer.subshapes.count; i++)
        key[SUBSHAPES + i] = facts_id(x, deformer.subshapes.data[i].at);
    uint32_t *known = sc_filed(x, SC_KEY_DEFORMER, key, count * sizeof *key);
    if (known && *known == SC_NONE) {
        deformer.subshapes.data =
            sc_arena_copy(&x->arena, deformer.subshapes.data, deformer.subshapes.count, sizeof(sc_subshape));
        *known = SC_APPEND(x, &x->animator->deformers, deformer);
    }
    return known ? *known : SC_NONE;
}

sc_prim_at sc_find_deformer(sc_extractor *x, const sc_facts *facts, bool rooted, bool frozen,
                            sc_subject *subject)
{
    sc_deformer deformer = {0};
    const sc_prim_at *owners = deformer.binding.owners;
    if (rooted && sc_skel_binding_read(&x->reader, subject->at, &deformer.binding) &&
        (subject->rig = rig_of(x, &deformer.binding)) != SC_NONE) {
        deformer.skinned = owners[SC_SKEL_INDICES].prim && owners[SC_SKEL_WEIGHTS].prim &&
                           can_skin(x, &x->animator->rigs.data[subject->rig]);
        deformer.frozen = frozen && deformer.skinned;
    }
    if (rooted && facts->role == SC_ROLE_MESH)
        deformer.subshapes = sc_subshapes_read(&x->reader, subject->at);
    if (facts->motion && (deformer.skinned || !sc_is_basic_shape(facts->prim)))
        deformer.frames = facts->motion->frames;
    if (deformer.skinned || deformer.subshapes.count || deformer.frames.count)
        subject->deformer = add_deformer(x, facts, deformer, subject->rig);
    return deformer.skinned ? deformer.binding.skeleton : (sc_prim_at){0};
}

/* A node for a skeleton that the walk did not reach, at its place in the world. */
static uint32_t add_stand_in(sc_extractor *x, sc_prim_at skeleton)
{
    sc_matrix world = sc_matrix_identity();
    for (sc_path path = skeleton.path; path > SC_PATH_ROOT; path = sc_path_parent(x->context, path)) {
        sc_prim_at at = sc_stage_find(x->reader.stage, path);
        const sc_facts *facts = at.prim ? sc_facts_of(x, at) : NULL;
        if (facts)
            world = sc_matrix_multiply(&world, &x->scene->transforms.data[facts->transform]);
        if (!facts || facts->resets)
            break;
    }
    for (int i = 0; i < 16; i++)
        world.m[i / 4][i % 4] = sc_nearest_float(world.m[i / 4][i % 4]);
    sc_node node = {.parent = SC_NONE,
                    .transform = SC_APPEND(x, &x->scene->transforms, world),
                    .name = skeleton.prim->name,
                    .path = skeleton.path,
                    .extra = true};
    return SC_APPEND(x, &x->scene->nodes, node);
}

void sc_note_space(sc_extractor *x, uint32_t scope, sc_path skeleton, uint32_t space)
{
    sc_map_value *slot = sc_map_insert(x->context, &x->animator->spaces, sc_map_key(scope, skeleton));
    if (slot)
        slot->number = space;
}

/* A skeleton outside the prototype that it skins is taken to stand at the instance. */
void sc_resolve_spaces(sc_extractor *x)
{
    for (size_t i = 0; i < x->animator->requests.count; i++) {
        const sc_space_request *request = &x->animator->requests.data[i];
        const sc_map_value *known =
            sc_map_find(&x->animator->spaces, sc_map_key(request->scope, request->skeleton.path));
        uint32_t space = known ? (uint32_t)known->number : request->scope;
        if (space == SC_NONE)
            sc_note_space(x, SC_NONE, request->skeleton.path, space = add_stand_in(x, request->skeleton));
        if (request->scope != SC_NONE && request->scope & SC_PROTOTYPE_SCOPE)
            x->parts.data[request->index].transform = known ? space : SC_IDENTITY;
        else
            x->scene->placements.data[request->index].space = space;
    }
}

static void read_pose(void *user, const sc_reader *reader, sc_matrix *locals)
{
    sc_skel_pose(reader, user, locals);
}

static sc_keyed key_joints(sc_extractor *x, sc_rig *rig)
{
    static const sc_token channels[] = {SC_T_translations, SC_T_rotations, SC_T_scales};
    sc_timeline timeline = sc_timeline_of(x);
    for (size_t i = 0; rig->joints.channel_count && i < SC_COUNT(channels); i++)
        sc_timeline_add(&timeline, rig->binding.animation.prim, channels[i]);
    sc_signal signal = {.property = SC_PROPERTY_MATRIX,
                        .count = rig->joints.names.count,
                        .read = read_pose,
                        .user = &rig->joints,
                        .times = sc_timeline_finish(&timeline, &x->scratch),
                        .scale_noise = half_noise};
    return sc_key(x, rig->binding.skeleton.path, &signal);
}

uint32_t sc_skeleton_of(sc_extractor *x, uint32_t rig_index)
{
    sc_scene *scene = x->scene;
    sc_rig *rig = &x->animator->rigs.data[rig_index];
    const sc_skel_joints *joints = &rig->joints;
    sc_keyed keyed = rig->skeleton == SC_NONE ? key_joints(x, rig) : (sc_keyed){0};
    if (!keyed.poses)
        return rig->skeleton;
    uint32_t first = (uint32_t)scene->joints.count, count = joints->names.count;
    sc_matrix enlarge = uniform_scale(rig->bind_scale);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t parent = joints->parents[i];
        sc_matrix bind =
            sc_matrix_multiply(&joints->bind[i], parent == SC_NONE ? &enlarge : &joints->unbind[parent]);
        for (int n = 0; n < 16; n++)
            bind.m[n / 4][n % 4] = sc_nearest_float(bind.m[n / 4][n % 4]);
        (void)SC_PUSH(x->context, &scene->joints,
                      (sc_joint){parent, joints->names.data[i], keyed.poses[i], bind});
        sc_add_tracks(x, SC_TARGET_JOINT, first + i, &keyed.movements[i]);
    }
    if (rig->anchored)
        (void)SC_PUSH(
            x->context, &scene->joints,
            (sc_joint){SC_NONE, sc_token_from(x->context, SC_STR("Unbound")), sc_matrix_identity(), enlarge});
    rig->skeleton = SC_APPEND(x, &scene->skeletons,
                              (sc_skeleton){rig->binding.skeleton.prim->name, first, count + rig->anchored});
    return rig->skeleton;
}
