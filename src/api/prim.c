/* Walking the tree of prims. A handle's id is its path. */
#include "api/prim.h"

static_assert((int)SCRIM_PRIM_ACTIVE == SC_PRIM_ACTIVE && (int)SCRIM_PRIM_DEFINED == SC_PRIM_DEFINED &&
                  (int)SCRIM_PRIM_ABSTRACT == SC_PRIM_ABSTRACT &&
                  (int)SCRIM_PRIM_UNLOADED == SC_PRIM_UNLOADED &&
                  (int)SCRIM_PRIM_HAS_PAYLOAD == SC_PRIM_HAS_PAYLOAD,
              "a prim's own flags are the public ones");

scrim_prim scrim_stage_prim(const scrim_stage *stage, const char *path)
{
    return (scrim_prim){stage, stage ? sc_path_parse(stage->context, sc_str_from(path)) : 0};
}

bool scrim_prim_exists(scrim_prim prim)
{
    return sc_prim_of(prim).prim != NULL;
}

const char *scrim_prim_path(scrim_prim prim)
{
    return prim.stage ? sc_path_text(prim.stage->context, prim.id) : "";
}

const char *scrim_prim_name(scrim_prim prim)
{
    const sc_prim *found = sc_prim_of(prim).prim;
    return found ? sc_token_text(prim.stage->context, found->name) : "";
}

const char *scrim_prim_type(scrim_prim prim)
{
    const sc_prim *found = sc_prim_of(prim).prim;
    return found ? sc_token_text(prim.stage->context, found->type) : "";
}

uint32_t scrim_prim_flags(scrim_prim prim)
{
    sc_prim_at at = sc_prim_of(prim);
    if (!at.prim)
        return 0;
    uint32_t flags = at.prim->flags | (at.prim->prototype ? SCRIM_PRIM_INSTANCE : 0U);
    /* A prototype does not know whether each of its instances is defined or abstract. */
    for (const sc_prim *above = at.prim; above;) {
        if (above->flags & SC_PRIM_PROTOTYPE) {
            above = sc_stage_find(prim.stage, at.path).prim;
            flags &= above->flags | ~(uint32_t)SC_PRIM_DEFINED;
            flags |= (above->flags & SC_PRIM_ABSTRACT) | SCRIM_PRIM_IN_INSTANCE;
        }
        above = above->parent;
        at.path = sc_path_parent(prim.stage->context, at.path);
    }
    return flags;
}

bool scrim_prim_is_a(scrim_prim prim, const char *schema)
{
    const sc_prim *found = sc_prim_of(prim).prim;
    sc_token name = found ? sc_token_find(prim.stage->context, sc_str_from(schema)) : 0;
    if (!name)
        return false;
    for (uint32_t i = 0; found->definition && i < found->definition->applied.count; i++)
        if (found->definition->applied.items[i].key == name)
            return true;
    return found->type == name || sc_prim_is_a(found, name);
}

scrim_prim scrim_prim_parent(scrim_prim prim)
{
    return (scrim_prim){prim.stage,
                        scrim_prim_exists(prim) ? sc_path_parent(prim.stage->context, prim.id) : 0};
}

scrim_prim scrim_prim_first_child(scrim_prim prim)
{
    sc_prim_at at = sc_prim_of(prim);
    return (scrim_prim){prim.stage, at.prim ? sc_stage_first_child(prim.stage, at).path : 0};
}

scrim_prim scrim_prim_next_sibling(scrim_prim prim)
{
    sc_prim_at at = sc_prim_of(prim);
    return (scrim_prim){prim.stage, at.prim ? sc_stage_next_sibling(prim.stage, at).path : 0};
}

scrim_prim scrim_prim_next(scrim_prim prim)
{
    sc_prim_at at = sc_prim_of(prim);
    if (at.prim)
        at = sc_stage_next(prim.stage, at, sc_prim_is_shown(at.prim));
    while (at.prim && !sc_prim_is_shown(at.prim))
        at = sc_stage_next(prim.stage, at, false);
    return (scrim_prim){prim.stage, at.path};
}
