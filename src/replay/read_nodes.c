/* Node records, which may come in any order, and Skeleton records. */
#include <math.h>

#include "replay/reader.h"

/* A node's place in the tree, by the order of the records. One more stands for the root. */
typedef struct links {
    uint32_t parent, first_child, next_sibling;
    uint32_t index; /* in the replay */
} links;

static sc_node_record load_node(sc_replay_reader *reader, uint32_t position)
{
    sc_node_record record;
    sc_replay_load(reader, reader->records[SC_OP_NODE].data[position], &record, sizeof record);
    return record;
}

static scrim_status link_nodes(sc_replay_reader *reader, links *tree, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        SC_TRY(sc_replay_define(reader, SC_IDS_NODE, load_node(reader, i).id, i));
    for (uint32_t i = count; i-- > 0;) {
        uint32_t id = load_node(reader, i).parent;
        uint32_t parent = id == SC_NONE ? count : sc_replay_find(reader, SC_IDS_NODE, id);
        if (parent == SC_NONE)
            return sc_replay_reject(reader, "there is no parent %u", id);
        tree[i].parent = parent;
        tree[i].next_sibling = tree[parent].first_child;
        tree[parent].first_child = i;
    }
    return SCRIM_OK;
}

/* Depth first from the root, which never reaches a cycle. */
static void number_nodes(scrim_replay *replay, links *tree, uint32_t root)
{
    uint32_t next = 0;
    for (uint32_t at = tree[root].first_child; at != SC_NONE;) {
        tree[at].index = next++;
        uint32_t onward = tree[at].first_child;
        for (; onward == SC_NONE && at != root; at = tree[at].parent) {
            replay->subtree_ends[tree[at].index] = next;
            onward = tree[at].next_sibling;
        }
        at = onward;
    }
}

scrim_status sc_replay_read_nodes(sc_replay_reader *reader)
{
    uint32_t count = reader->replay->summary.node_count = (uint32_t)reader->records[SC_OP_NODE].count;
    links *tree = SC_ARRAY(&reader->scratch, links, count + 1);
    if (!tree)
        return SCRIM_ERROR_MEMORY;
    memset(tree, 0xFF, (count + 1) * sizeof *tree);
    SC_TRY(link_nodes(reader, tree, count));
    number_nodes(reader->replay, tree, count);

    sc_map_clear(reader->context, &reader->ids[SC_IDS_NODE]);
    for (uint32_t i = 0; i < count; i++) {
        sc_node_record record = load_node(reader, i);
        if (tree[i].index == SC_NONE)
            return sc_replay_reject(reader, "the parents of node %u form a cycle", record.id);
        SC_TRY(sc_replay_define(reader, SC_IDS_NODE, record.id, tree[i].index));
        scrim_replay_node *node = &reader->replay->nodes[tree[i].index];
        node->parent = tree[tree[i].parent].index;
        SC_TRY(sc_replay_name(reader, record.name, &node->name));
        SC_TRY(sc_replay_floats(reader, record.matrix_at, 16, "matrix", &node->matrix));
    }
    return SCRIM_OK;
}

/* `binds` holds the bind matrices of the skeleton's joints so far, in its own space. */
static scrim_status read_joint(sc_replay_reader *reader, const sc_joint_record *record, uint32_t position,
                               sc_matrix *binds)
{
    scrim_replay *replay = reader->replay;
    uint32_t index = (uint32_t)replay->joints.count;
    bool is_root = record->parent == SC_NONE;
    if (!is_root && record->parent >= position)
        return sc_replay_reject(reader, "the parent of joint %u is not an earlier one", position);
    SC_TRY(sc_replay_define(reader, SC_IDS_BONE, record->bone, index));

    scrim_replay_joint joint = {.parent = is_root ? SC_NONE : index - position + record->parent};
    const float *bind;
    SC_TRY(sc_replay_name(reader, record->name, &joint.name));
    SC_TRY(sc_replay_floats(reader, record->rest_at, 16, "rest matrix", &joint.rest));
    SC_TRY(sc_replay_floats(reader, record->bind_at, 16, "bind matrix", &bind));
    sc_matrix local = sc_replay_widen(bind), inverse;
    binds[position] = is_root ? local : sc_matrix_multiply(&local, &binds[record->parent]);
    if (fabs(sc_matrix_determinant3(&binds[position])) < 1e-10 ||
        !sc_matrix_invert(&binds[position], &inverse))
        return sc_replay_reject(reader, "the bind matrix of joint %u cannot be inverted", position);
    sc_replay_narrow(&inverse, joint.inverse_bind);
    bool kept = SC_PUSH(reader->context, &replay->joints, joint) &&
                SC_PUSH(reader->context, &replay->joint_skeletons, replay->summary.skeleton_count);
    return kept ? SCRIM_OK : SCRIM_ERROR_MEMORY;
}

scrim_status sc_replay_read_skeleton(sc_replay_reader *reader, uint32_t at)
{
    scrim_replay_summary *summary = &reader->replay->summary;
    sc_skeleton_record record;
    sc_replay_load(reader, at, &record, sizeof record);
    SC_TRY(sc_replay_define(reader, SC_IDS_SKELETON, record.id, summary->skeleton_count));
    if (!record.joint_count)
        return sc_replay_reject(reader, "it has no joints");
    const void *joints;
    SC_TRY(sc_replay_span(reader, record.joints_at, (uint64_t)record.joint_count * sizeof(sc_joint_record), 4,
                          "joints", &joints));
    sc_matrix *binds = SC_ARRAY(&reader->scratch, sc_matrix, record.joint_count);
    if (!binds)
        return SCRIM_ERROR_MEMORY;
    for (uint32_t i = 0; i < record.joint_count; i++)
        SC_TRY(read_joint(reader, (const sc_joint_record *)joints + i, i, binds));

    scrim_replay_skeleton *skeleton = &reader->replay->skeletons[summary->skeleton_count++];
    *skeleton =
        (scrim_replay_skeleton){.first_joint = summary->joint_count, .joint_count = record.joint_count};
    summary->joint_count += record.joint_count;
    return sc_replay_name(reader, record.name, &skeleton->name);
}
