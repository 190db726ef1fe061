#include "schema/skel.h"

#include "schema/primvar.h"

enum { MAX_JOINTS = UINT16_MAX };

static const sc_token attribute_names[SC_SKEL_ATTRIBUTES] = {
    SC_T_primvars_skel_jointIndices, SC_T_primvars_skel_jointWeights, SC_T_primvars_skel_geomBindTransform,
    SC_T_skel_joints, SC_T_primvars_skel_skinningMethod};

static sc_prim_at parent_of(const sc_reader *reader, sc_prim_at at)
{
    scrim_context *context = reader->stage->context;
    return sc_path_depth(context, at.path) > 1
               ? sc_stage_find(reader->stage, sc_path_parent(context, at.path))
               : (sc_prim_at){0};
}

/* The target of the nearest prim that states the relationship, which must be of that type. */
static sc_prim_at inherited_target(const sc_reader *reader, sc_prim_at at, sc_token name, sc_token type)
{
    scrim_context *context = reader->stage->context;
    for (; at.prim; at = parent_of(reader, at)) {
        const sc_spec *spec = sc_property_spec(at.prim, name);
        sc_list targets = spec ? sc_forwarded_targets(reader, at, name) : (sc_list){0};
        if (!spec || (!targets.count && !sc_spec_field(spec, SC_T_targetPaths)))
            continue;
        sc_place place = sc_place_at(sc_path_property(context, at.path, name));
        if (!sc_definition_property(at.prim->definition, name)) {
            sc_warn(reader->diagnostics, "bad-skeleton", place,
                    "SkelBindingAPI is not in the prim's apiSchemas, so the relationship is ignored");
            continue;
        }
        sc_path path = targets.count ? (sc_path)targets.items[0].key : 0;
        sc_prim_at found = path && sc_path_is(context, path, SC_PATH_PRIM)
                               ? sc_stage_find(reader->stage, path)
                               : (sc_prim_at){0};
        if (found.prim && found.prim->type == type)
            return found.prim->flags & SC_PRIM_ACTIVE ? found : (sc_prim_at){0};
        if (path)
            sc_warn(reader->diagnostics, "bad-skeleton", place, "<%s> is not a %s, so it is ignored",
                    sc_path_text(context, path), sc_token_text(context, type));
        break;
    }
    return (sc_prim_at){0};
}

bool sc_skel_binding_read(const sc_reader *reader, sc_prim_at gprim, sc_skel_binding *binding)
{
    *binding = (sc_skel_binding){0};
    bool rooted = false;
    for (sc_prim_at at = gprim; at.prim && !rooted; at = parent_of(reader, at)) {
        rooted = at.prim->type == SC_T_SkelRoot;
        for (size_t i = 0; i < SC_SKEL_ATTRIBUTES; i++)
            if (!binding->owners[i].prim && sc_has_authored_value(reader, at.prim, attribute_names[i]))
                binding->owners[i] = at;
    }
    if (rooted)
        binding->skeleton = inherited_target(reader, gprim, SC_T_skel_skeleton, SC_T_Skeleton);
    binding->animation =
        inherited_target(reader, binding->skeleton, SC_T_skel_animationSource, SC_T_SkelAnimation);
    return binding->skeleton.prim;
}

sc_names sc_read_names(const sc_reader *reader, const sc_prim *prim, sc_token attribute)
{
    sc_reader timeless = sc_timeless(reader);
    sc_value value = prim ? sc_read_value(&timeless, prim, attribute) : (sc_value){0};
    return value.type == SC_TYPE_TOKEN && value.flags & SC_VALUE_ARRAY ? (sc_names){value.data, value.count}
                                                                       : (sc_names){0};
}

/* From each name to its position. */
static sc_map index_names(scrim_context *context, sc_names names)
{
    sc_map positions = {0};
    for (uint32_t i = 0; i < names.count; i++) {
        sc_map_value *position = sc_map_insert(context, &positions, names.data[i]);
        if (position)
            position->number = i;
    }
    return positions;
}

static uint32_t position_of(const sc_map *positions, sc_token name)
{
    const sc_map_value *position = name ? sc_map_find(positions, name) : NULL;
    return position ? (uint32_t)position->number : SC_NONE;
}

uint32_t *sc_names_find(const sc_reader *reader, sc_names names, sc_names among)
{
    sc_map positions = index_names(reader->stage->context, among);
    uint32_t *found = SC_ARRAY(reader->arena, uint32_t, names.count);
    for (uint32_t i = 0; found && i < names.count; i++)
        found[i] = position_of(&positions, names.data[i]);
    sc_map_release(reader->stage->context, &positions);
    return found;
}

/* A joint's parent is the nearest of its path's ancestors that is a joint. False if one comes too late. */
static bool find_parents(scrim_context *context, sc_skel_joints *joints)
{
    sc_map positions = index_names(context, joints->names);
    bool ordered = true;
    for (uint32_t i = 0; i < joints->names.count; i++) {
        sc_str path = sc_token_str(context, joints->names.data[i]);
        uint32_t parent = SC_NONE;
        while (parent == SC_NONE && path.size > 0)
            if (path.data[--path.size] == '/')
                parent = position_of(&positions, sc_token_find(context, path));
        ordered &= parent == SC_NONE || parent < i;
        joints->parents[i] = parent;
    }
    sc_map_release(context, &positions);
    return ordered;
}

/* False unless there are just so many, and every number fits a float. */
static bool read_matrices(const sc_reader *reader, const sc_prim *prim, sc_token name, size_t count,
                          sc_matrix *matrices)
{
    sc_value value = sc_read_value(reader, prim, name);
    bool usable = value.type == SC_TYPE_MATRIX4D && value.count == count;
    for (size_t i = 0; usable && i < 16 * count; i++)
        usable = sc_fits_float(matrices[i / 16].m[i / 4 % 4][i % 4] = sc_value_component(&value, i));
    return usable;
}

static const char *read_joints(const sc_reader *reader, sc_prim_at at, sc_skel_joints *joints)
{
    uint32_t count = joints->names.count;
    if (!count || count > MAX_JOINTS)
        return "it has no joints, or more than 65,535";
    if (!find_parents(reader->stage->context, joints))
        return "a joint comes before its parent";
    if (!read_matrices(reader, at.prim, SC_T_bindTransforms, count, joints->bind))
        return "bindTransforms lacks a finite matrix for each joint";
    bool rests = read_matrices(reader, at.prim, SC_T_restTransforms, count, joints->rest);
    for (uint32_t i = 0; i < count; i++) {
        if (!sc_matrix_invert(&joints->bind[i], &joints->unbind[i])) {
            sc_warn(reader->diagnostics, "bad-skeleton", sc_place_at(at.path),
                    "the bind transform of %s is singular, so it is ignored",
                    sc_token_text(reader->stage->context, joints->names.data[i]));
            joints->bind[i] = joints->unbind[i] = sc_matrix_identity();
        }
        if (!rests)
            joints->rest[i] = joints->parents[i] == SC_NONE
                                  ? joints->bind[i]
                                  : sc_matrix_multiply(&joints->bind[i], &joints->unbind[joints->parents[i]]);
    }
    return NULL;
}

bool sc_skel_joints_read(const sc_reader *reader, const sc_skel_binding *binding, sc_skel_joints *joints)
{
    sc_names names = sc_read_names(reader, binding->skeleton.prim, SC_T_joints);
    sc_names moved = sc_read_names(reader, binding->animation.prim, SC_T_joints);
    size_t room = SC_MIN(names.count, MAX_JOINTS);
    *joints = (sc_skel_joints){names,
                               SC_ARRAY(reader->arena, uint32_t, room),
                               SC_ARRAY(reader->arena, sc_matrix, room),
                               SC_ARRAY(reader->arena, sc_matrix, room),
                               SC_ARRAY(reader->arena, sc_matrix, room),
                               binding->animation,
                               sc_names_find(reader, moved, names),
                               moved.count};
    if (!joints->parents || !joints->bind || !joints->unbind || !joints->rest || !joints->channels)
        return false;
    sc_reader timeless = sc_timeless(reader);
    const char *fault = read_joints(&timeless, binding->skeleton, joints);
    if (fault)
        sc_warn(reader->diagnostics, "bad-skeleton", sc_place_at(binding->skeleton.path),
                "%s, so nothing is skinned to it", fault);
    return !fault;
}

static const float *read_channels(const sc_reader *reader, const sc_skel_joints *joints, sc_token name,
                                  size_t width)
{
    sc_value value = sc_read_value(reader, joints->animation.prim, name);
    sc_floats floats = sc_value_floats(&value, width, reader->arena);
    bool usable = floats.count == joints->channel_count;
    for (size_t i = 0; usable && i < floats.count * width; i++)
        usable = isfinite(floats.data[i]);
    if (!usable)
        sc_warn(reader->diagnostics, "bad-skeleton", sc_place_at(joints->animation.path),
                "%s lacks a finite value for each of its %u joints, so they rest",
                sc_token_text(reader->stage->context, name), joints->channel_count);
    return usable ? floats.data : NULL;
}

void sc_skel_pose(const sc_reader *reader, const sc_skel_joints *joints, sc_matrix *locals)
{
    memcpy(locals, joints->rest, joints->names.count * sizeof *locals);
    const float *t = joints->channel_count ? read_channels(reader, joints, SC_T_translations, 3) : NULL;
    const float *r = t ? read_channels(reader, joints, SC_T_rotations, 4) : NULL;
    const float *s = r ? read_channels(reader, joints, SC_T_scales, 3) : NULL;
    for (uint32_t i = 0; s && i < joints->channel_count; i++, t += 3, r += 4, s += 3) {
        if (joints->channels[i] == SC_NONE)
            continue;
        sc_matrix *local = &locals[joints->channels[i]];
        *local = sc_matrix_from_quat((sc_quat){r[0], r[1], r[2], r[3]});
        for (int row = 0; row < 3; row++) {
            for (int k = 0; k < 3; k++)
                local->m[row][k] *= (double)s[row];
            local->m[3][row] = t[row];
        }
    }
}

/* Replaces `*values`, which are 4 bytes each, with what the primvar's indices choose, if it has any. Gives
 * their count, or 0 if an index is out of range. */
static size_t flatten(const sc_reader *reader, sc_primvar primvar, size_t width, const void **values,
                      size_t count)
{
    sc_source source = sc_primvar_indices(reader, primvar);
    sc_value value;
    if (!sc_source_value(reader, &source, &value))
        return count;
    sc_ints indices = sc_value_ints(&value, reader->arena);
    char *flat = width <= count ? sc_arena_array(reader->arena, indices.count, 4 * width) : NULL;
    for (size_t i = 0; i < indices.count; i++) {
        if (!flat || (uint32_t)indices.data[i] >= count / width)
            return 0;
        memcpy(flat + 4 * width * i, (const char *)*values + 4 * width * (size_t)indices.data[i], 4 * width);
    }
    *values = flat;
    return indices.count * width;
}

bool sc_skel_influences_read(const sc_reader *reader, sc_path gprim, const sc_skel_binding *binding,
                             size_t point_count, sc_skel_influences *influences)
{
    const sc_prim_at *owners = binding->owners;
    sc_primvar joints = sc_primvar_find(reader, owners[SC_SKEL_INDICES].prim, NULL, attribute_names[0]);
    sc_primvar weights = sc_primvar_find(reader, owners[SC_SKEL_WEIGHTS].prim, NULL, attribute_names[1]);
    double stated = sc_value_number(sc_property_metadata(joints.prim, joints.name, SC_T_elementSize), 1);
    size_t width = stated >= 1 && stated <= MAX_JOINTS ? (size_t)stated : 1;

    sc_value value = sc_read_value(reader, joints.prim, joints.name);
    sc_ints ints = sc_value_ints(&value, reader->arena);
    value = sc_read_value(reader, weights.prim, weights.name);
    sc_floats floats = sc_value_floats(&value, 1, reader->arena);
    const void *arrays[] = {ints.data, floats.data};
    size_t joint_count = flatten(reader, joints, width, &arrays[0], ints.count);
    size_t weight_count = flatten(reader, weights, width, &arrays[1], floats.count);
    *influences = (sc_skel_influences){arrays[0], arrays[1], width, joints.interpolation == SC_PER_MESH,
                                       sc_matrix_identity()};
    if (joint_count != weight_count ||
        joint_count != (uint64_t)width * (influences->rigid ? 1 : point_count)) {
        sc_warn(
            reader->diagnostics, "bad-skin", sc_place_at(gprim),
            "%zu joint indices and %zu weights, %zu at a time, do not fit %zu points, so it is not skinned",
            joint_count, weight_count, width, point_count);
        return false;
    }
    if (owners[SC_SKEL_BIND].prim && !read_matrices(reader, owners[SC_SKEL_BIND].prim,
                                                    attribute_names[SC_SKEL_BIND], 1, &influences->bind)) {
        sc_warn(reader->diagnostics, "bad-skin", sc_place_at(gprim),
                "geomBindTransform is not a finite matrix, so it is ignored");
        influences->bind = sc_matrix_identity();
    }
    if (owners[SC_SKEL_METHOD].prim &&
        sc_read_uniform_token(reader, owners[SC_SKEL_METHOD].prim, attribute_names[SC_SKEL_METHOD]) ==
            SC_T_dualQuaternion)
        sc_warn(reader->diagnostics, "approximate-motion", sc_place_at(gprim),
                "dual quaternion skinning is drawn as linear skinning");
    return true;
}
