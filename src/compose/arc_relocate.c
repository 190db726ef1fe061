/* Relocations. A prim that was moved gets an inert node at its old path, whose ancestral arcs bring its
 * opinions. The node's map is the identity, since those arcs already have the move folded into theirs. */
#include "compose/builder.h"

static bool is_moved_away(const sc_node *node)
{
    return sc_node_is_live(node) && sc_relocation_from(&node->site.stack->relocates, node->site.path);
}

/* Opinions that another relocation takes elsewhere must not show here too. */
static void elide_moved_sites(sc_node *source)
{
    for (sc_node *node = source->first_child; node;) {
        bool done = node->site.arc == SC_ARC_RELOCATE || is_moved_away(node);
        if (done && node->site.arc != SC_ARC_RELOCATE)
            sc_node_elide(node);
        node = done ? sc_node_skip(node, source) : sc_node_next(node, source);
    }
}

static void report_opinions_at_source(sc_builder *builder, const sc_node *source, sc_path target)
{
    uint32_t count;
    const sc_opinion *specs = sc_node_specs_at(builder->scratch, source, source->site.path, &count);
    for (uint32_t i = 0; i < count; i++)
        sc_report(builder->composer->diagnostics, "opinion-at-relocation-source",
                  (sc_place){source->site.stack->layers[specs[i].layer].layer->identifier, source->site.path},
                  "these opinions are ignored: the prim is relocated to <%s>",
                  sc_path_text(builder->context, target));
}

void sc_add_relocation(sc_builder *builder, sc_node *node)
{
    const sc_relocation *move = sc_relocation_to(&node->site.stack->relocates, node->site.path);
    if (!move || !sc_node_is_live(node))
        return;
    /* What ancestral arcs have at the new path gives way to the prim moved there; variants may still
     * override. */
    SC_EACH_CHILD (child, node)
        if (child->site.arc != SC_ARC_VARIANT)
            sc_node_elide(child);

    sc_new_arc arc = sc_builder_arc(builder, node, SC_ARC_RELOCATE, move->source, 0);
    arc.site.flags = SC_SITE_INERT;
    arc.with_ancestors = true;
    arc.file = move->file;
    sc_node *source = sc_builder_add(builder, arc);
    if (source) {
        report_opinions_at_source(builder, source, move->target);
        elide_moved_sites(source);
    }
}

/* Marks the old path in the stack one arc up as well. */
void sc_imply_relocation(sc_builder *builder, sc_node *node)
{
    sc_node *above = node->parent->parent;
    sc_path path = above ? sc_path_map_apply(builder->context, node->parent->site.map, node->site.path) : 0;
    if (!path)
        return;
    SC_EACH_CHILD (child, above)
        if (child->site.arc == SC_ARC_RELOCATE && child->site.path == path)
            return;
    sc_new_arc arc = sc_builder_arc(builder, above, SC_ARC_RELOCATE, path, 0);
    arc.origin = node;
    arc.site.flags = SC_SITE_INERT;
    sc_builder_add(builder, arc);
}

/* Nothing can be composed at a path that any contributing stack has moved away. */
bool sc_elide_if_moved_away(sc_builder *builder)
{
    const sc_frame *frame = builder->frame;
    sc_node *node = frame->root;
    while (node && !is_moved_away(node))
        node = sc_node_next(node, frame->root);
    if (!node)
        return false;
    if (frame->arc) {
        const sc_site *from = &frame->arc->parent->site;
        sc_report(builder->composer->diagnostics, "arc-to-relocation-source",
                  (sc_place){frame->arc->file ? frame->arc->file : from->stack->root->identifier, from->path},
                  "the %s arc to <%s> finds nothing: <%s> has been relocated",
                  sc_arc_name((sc_arc)frame->arc->site.arc),
                  sc_path_text(builder->context, frame->arc->site.path),
                  sc_path_text(builder->context, node->site.path));
    }
    sc_node_make_inert(builder->context, frame->root);
    SC_EACH_CHILD (child, frame->root)
        sc_node_elide(child);
    return true;
}
