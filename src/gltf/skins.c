/* In glTF joints are nodes, so each place where a skeleton is used has a copy of it. */
#include "gltf/builder.h"

static void store_inverse(const sc_matrix *bind, float out[4][4])
{
    sc_matrix inverse = sc_matrix_identity();
    sc_matrix_invert(bind, &inverse);
    for (int row = 0; row < 4; row++) {
        for (int k = 0; k < 3; k++)
            out[row][k] = sc_nearest_float(inverse.m[row][k]);
        out[row][3] = row == 3;
    }
}

static uint32_t inverse_binds(sc_gltf_builder *b, uint32_t index)
{
    uint32_t *known = sc_gltf_made(b, SC_MADE_BINDS, &index, sizeof index);
    if (!known || *known != SC_NONE)
        return known ? *known : SC_NONE;
    const sc_skeleton *skeleton = &b->scene->skeletons.data[index];
    sc_matrix *binds = SC_ARRAY(&b->arena, sc_matrix, skeleton->joint_count);
    float(*inverses)[4][4] = sc_arena_array(&b->document->arena, skeleton->joint_count, sizeof *inverses);
    for (uint32_t i = 0; binds && inverses && i < skeleton->joint_count; i++) {
        const sc_joint *joint = &b->scene->joints.data[skeleton->first_joint + i];
        binds[i] =
            joint->parent == SC_NONE ? joint->bind : sc_matrix_multiply(&joint->bind, &binds[joint->parent]);
        store_inverse(&binds[i], inverses[i]);
    }
    return *known = sc_gltf_add_accessor(
               b->document, (sc_gltf_array){inverses, skeleton->joint_count, 16, .component = SC_GLTF_FLOAT});
}

static sc_str last_part(sc_str path)
{
    const char *slash = strrchr(path.data, '/');
    return slash ? sc_str_from(slash + 1) : path;
}

static uint32_t add_skin(sc_gltf_builder *b, uint32_t index, uint32_t holder)
{
    const sc_skeleton *skeleton = &b->scene->skeletons.data[index];
    uint32_t *nodes = SC_ARRAY(&b->arena, uint32_t, skeleton->joint_count);
    sc_json *json = sc_gltf_begin(b->document, SC_GLTF_SKINS);
    sc_gltf_name(json, sc_gltf_text(b, skeleton->name));
    sc_gltf_index(json, "inverseBindMatrices", inverse_binds(b, index));
    sc_json_begin_array(sc_json_key(json, "joints"));
    for (uint32_t i = 0; nodes && i < skeleton->joint_count; i++) {
        const sc_joint *joint = &b->scene->joints.data[skeleton->first_joint + i];
        nodes[i] = sc_gltf_add_placed(b, joint->parent == SC_NONE ? holder : nodes[joint->parent],
                                      last_part(sc_gltf_text(b, joint->name)), &joint->pose,
                                      b->tracks[SC_TARGET_JOINT][skeleton->first_joint + i].motion);
        sc_json_uint(json, nodes[i] - 1);
    }
    sc_json_end_array(json);
    return sc_gltf_end(b->document, SC_GLTF_SKINS);
}

uint32_t sc_gltf_skin(sc_gltf_builder *b, const sc_placement *placement)
{
    const uint32_t key[] = {b->scene->models.data[placement->model].skeleton, placement->space,
                            b->switches[placement->node]};
    uint32_t *known = sc_gltf_made(b, SC_MADE_SKIN, key, sizeof key);
    if (known && *known == SC_NONE)
        *known = add_skin(b, key[0], sc_gltf_gate(b, b->placed[placement->space], placement->node));
    return known ? *known : SC_NONE;
}
