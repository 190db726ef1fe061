/* Batches as EXT_mesh_gpu_instancing. Readers take the winding from the node and not from each instance, so
 * those that mirror are un-mirrored and go under a node that mirrors them back. Those that shear get nodes.
 */
#include "gltf/builder.h"

enum { PLAIN, MIRRORED, HANDS };
enum { MATRIX = 16 };

scrim_status sc_gltf_keep_instances(void *builder, sc_instance_chunk *chunk, scrim_error *error)
{
    sc_gltf_builder *b = builder;
    if (b->set_is_open || SC_PUSH(b->context, &b->sets, (sc_gltf_set){.accessors = {SC_NONE, SC_NONE}})) {
        sc_gltf_set *set = &b->sets.data[b->sets.count - 1];
        if (chunk->count && SC_RESERVE(b->context, &set->matrices, chunk->count * MATRIX)) {
            memcpy(set->matrices.data + set->matrices.count, chunk->matrices,
                   chunk->count * sizeof *chunk->matrices);
            set->matrices.count += chunk->count * MATRIX;
        }
        b->set_is_open = !chunk->last;
    }
    return sc_check(b->context, b->mark, SCRIM_OK, error);
}

typedef struct hand {
    size_t count;
    float *translations, *rotations, *scales;
} hand;

/* False if it shears. */
static bool add_instance(hand *h, sc_matrix matrix, bool mirrored)
{
    for (int row = 0; mirrored && row < 4; row++)
        matrix.m[row][0] = -matrix.m[row][0];
    sc_trs trs;
    if (!sc_trs_from_matrix(&matrix, &trs))
        return false;
    const double rotation[4] = {trs.rotation.x, trs.rotation.y, trs.rotation.z, trs.rotation.w};
    for (size_t k = 0; k < 3; k++) {
        h->translations[3 * h->count + k] = (float)trs.translation[k];
        h->scales[3 * h->count + k] = sc_nearest_float(trs.scale[k]);
    }
    for (size_t k = 0; k < 4; k++)
        h->rotations[4 * h->count + k] = (float)rotation[k];
    h->count++;
    return true;
}

static bool mirrors(float *matrix)
{
    return sc_mirrors((float(*)[4])matrix);
}

static void sort_set(sc_gltf_builder *b, sc_gltf_set *set)
{
    size_t count = set->matrices.count / MATRIX, room[HANDS] = {0}, loose = 0;
    float *matrices = set->matrices.data;
    for (size_t i = 0; i < count; i++)
        room[mirrors(matrices + i * MATRIX)]++;
    hand hands[HANDS];
    for (size_t k = 0; k < HANDS; k++) {
        float *floats = sc_arena_array(&b->document->arena, room[k], 10 * sizeof(float));
        if (!floats)
            return;
        hands[k] = (hand){0, floats, floats + 3 * room[k], floats + 7 * room[k]};
    }
    for (size_t i = 0; i < count; i++) {
        float *matrix = matrices + i * MATRIX;
        bool mirrored = mirrors(matrix);
        if (!add_instance(&hands[mirrored], sc_gltf_widen(matrix), mirrored))
            memmove(matrices + loose++ * MATRIX, matrix, MATRIX * sizeof *matrix);
    }
    set->matrices.count = loose * MATRIX;
    for (size_t k = 0; k < HANDS; k++) {
        const hand *h = &hands[k];
        if (!h->count)
            continue;
        sc_gltf_document *document = b->document;
        set->accessors[k] = sc_gltf_add_accessor(
            document, (sc_gltf_array){h->translations, h->count, 3, .component = SC_GLTF_FLOAT});
        sc_gltf_add_accessor(document,
                             (sc_gltf_array){h->rotations, h->count, 4, .component = SC_GLTF_FLOAT});
        sc_gltf_add_accessor(document, (sc_gltf_array){h->scales, h->count, 3, .component = SC_GLTF_FLOAT});
    }
}

void sc_gltf_add_batch(sc_gltf_builder *b, uint32_t parent, const sc_batch *batch)
{
    if (!b->scene->instance_sets.data[batch->set].count || sc_gltf_mesh(b, batch->model) == SC_NONE)
        return;
    sc_gltf_set *set = &b->sets.data[batch->set];
    if (!set->sorted && b->instancing && set->matrices.count > MATRIX)
        sort_set(b, set);
    set->sorted = true;
    sc_str name = sc_gltf_text(b, batch->name);
    for (size_t k = 0; k < HANDS; k++) {
        if (set->accessors[k] == SC_NONE)
            continue;
        uint32_t node = sc_gltf_add_node(b, parent, name);
        b->nodes.data[node].path = batch->path;
        b->nodes.data[node].trs.scale[0] = k == MIRRORED ? -1 : 1;
        b->nodes.data[node].instances = set->accessors[k];
        sc_gltf_draw(b, node, batch->model);
    }
    b->too_many_nodes |=
        b->nodes.count + set->matrices.count / MATRIX > b->context->limits[SCRIM_LIMIT_PRIMS];
    for (size_t i = 0; i < set->matrices.count && !b->too_many_nodes && !sc_stopped(b->context, b->mark);
         i += MATRIX) {
        sc_matrix matrix = sc_gltf_widen(set->matrices.data + i);
        uint32_t node = sc_gltf_add_placed(b, parent, name, &matrix, 0);
        b->nodes.data[node].path = batch->path;
        sc_gltf_draw(b, node, batch->model);
    }
}
