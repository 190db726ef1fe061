/* The steps that adding, removing and moving a spec are made of. */
#ifndef SC_MEMBERS_H
#define SC_MEMBERS_H

#include "layer/layer.h"

static inline sc_member_kind sc_member_kind_of(uint8_t type)
{
    if (type == SC_SPEC_ATTRIBUTE || type == SC_SPEC_RELATIONSHIP)
        return SC_PROPERTIES;
    return type == SC_SPEC_VARIANT_SET ? SC_VARIANT_SETS : SC_CHILDREN;
}

/* Every member of a long list is in the layer's table, and any other may be. One must be forgotten before its
 * name or parent changes; indexing it again straight afterwards cannot fail. */
bool sc_member_index(sc_layer *layer, sc_spec *member);
void sc_member_forget(sc_layer *layer, sc_spec *member);

/* Indexes a list that one more member would make long. False on failure. */
bool sc_members_index_if_full(sc_layer *layer, const sc_spec_list *list);

/* It searches from the end, where new members are. */
uint32_t sc_member_position(const sc_spec *member);

/* The list has room. */
void sc_member_link(sc_spec *member, sc_spec *parent, uint32_t position);

/* Returns the position that it had. */
uint32_t sc_member_unlink(sc_spec *member);

#endif
