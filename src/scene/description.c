#include "scene/description.h"

sc_matrix sc_node_world(const sc_scene *scene, uint32_t node)
{
    sc_matrix world = sc_matrix_identity();
    while (node != SC_NONE) {
        const sc_node *at = &scene->nodes.data[node];
        world = sc_matrix_multiply(&world, &scene->transforms.data[at->transform]);
        node = at->resets ? SC_NONE : at->parent;
    }
    return world;
}
