/* Morphing and linear-blend skinning on the processor. */
#include "base/error.h"
#include "base/vec3.h"
#include "geometry/lanes.h"
#include "replay/player.h"

/* Adds weight * (target - base) to `out`. `target` has the vertices of the geometry's source. */
static void add_morph(const scrim_replay_geometry *geometry, const float *base, const float *target,
                      float weight, float *out)
{
    for (size_t i = 0; i < geometry->vertex_count; i++) {
        const float *to = target + 3 * (geometry->source ? geometry->source_vertices[i] : i);
        for (size_t k = 0; k < 3; k++)
            out[3 * i + k] += weight * (to[k] - base[3 * i + k]);
    }
}

static void blend_joints(const scrim_replay_geometry *geometry, size_t vertex, const float *skin,
                         sc_vec3 rows[4])
{
    sc_f32x4 sums[4] = {0};
    for (size_t set = 0; set < 2 && geometry->joints[set]; set++)
        for (size_t i = 4 * vertex; i < 4 * vertex + 4; i++) {
            float weight = geometry->weights[set][i];
            const float *matrix = skin + 16 * (size_t)geometry->joints[set][i];
            for (size_t row = 0; weight > 0 && row < 4; row++)
                sums[row] += sc_f32x4_load(matrix + 4 * row) * weight;
        }
    for (size_t row = 0; row < 4; row++)
        rows[row] = (sc_vec3){sums[row][0], sums[row][1], sums[row][2]};
}

static sc_vec3 combine(const float *amounts, const sc_vec3 rows[3])
{
    return sc_vec3_add(sc_vec3_add(sc_vec3_scale(rows[0], amounts[0]), sc_vec3_scale(rows[1], amounts[1])),
                       sc_vec3_scale(rows[2], amounts[2]));
}

/* The cofactors are the inverse transpose but for a factor, and exist even where that does not. */
static sc_vec3 turn_normal(const float *normal, const sc_vec3 rows[3])
{
    sc_vec3 cofactors[3] = {sc_vec3_cross(rows[1], rows[2]), sc_vec3_cross(rows[2], rows[0]),
                            sc_vec3_cross(rows[0], rows[1])};
    return sc_vec3_unit(
        sc_vec3_scale(combine(normal, cofactors), sc_vec3_dot(cofactors[0], rows[0]) < 0 ? -1 : 1));
}

static void skin_vertices(const scrim_replay_geometry *geometry, const float *skin, float *positions,
                          float *normals)
{
    for (size_t i = 0; i < geometry->vertex_count; i++) {
        sc_vec3 rows[4];
        blend_joints(geometry, i, skin, rows);
        sc_vec3_store(positions + 3 * i, sc_vec3_add(combine(positions + 3 * i, rows), rows[3]));
        if (normals)
            sc_vec3_store(normals + 3 * i, turn_normal(normals + 3 * i, rows));
    }
}

scrim_status scrim_player_deform(const scrim_player *player, uint32_t mesh,
                                 const scrim_replay_geometry *geometry, float *positions, float *normals,
                                 scrim_error *error)
{
    const scrim_replay_mesh *found = player ? scrim_replay_get_mesh(player->replay, mesh) : NULL;
    if (!found || !geometry || !positions ||
        (found->geometry && found->geometry != geometry && found->geometry != geometry->source))
        return sc_fail(
            error, SCRIM_ERROR_ARGUMENT,
            "scrim_player_deform needs a mesh, geometry of that mesh, and a place for the positions");
    if (!geometry->vertex_count)
        return SCRIM_OK;
    size_t size = geometry->vertex_count * sizeof(float[3]);
    memcpy(positions, geometry->positions, size);
    normals = normals && geometry->normals ? memcpy(normals, geometry->normals, size) : NULL;

    for (uint32_t i = found->first_morph; i < found->first_morph + found->morph_count; i++) {
        const scrim_replay_morph *morph = &player->replay->morphs[i];
        float weight = player->morph_weights[i];
        if (weight != 0)
            add_morph(geometry, geometry->positions, morph->positions, weight, positions);
        if (weight != 0 && normals && morph->normals)
            add_morph(geometry, geometry->normals, morph->normals, weight, normals);
    }
    if (found->skeleton != SC_NONE)
        skin_vertices(geometry, scrim_player_skin_matrices(player, found->skeleton), positions, normals);
    else if (normals && found->morph_count)
        for (size_t i = 0; i < geometry->vertex_count; i++)
            sc_vec3_store(normals + 3 * i, sc_vec3_unit(sc_vec3_load(normals + 3 * i)));
    return SCRIM_OK;
}
