/* UsdShadeMaterialBindingAPI: the material that is bound to a prim for the purpose `preview`. As in OpenUSD,
 * bindings count whether or not the schema is applied. */
#ifndef SC_BINDING_H
#define SC_BINDING_H

#include "schema/collection.h"

typedef struct sc_binding_rel {
    sc_token name;
    bool preview;       /* otherwise it is for all purposes */
    bool by_collection; /* otherwise it is direct */
    bool strong;        /* stronger than descendants */
} sc_binding_rel;

/* A prim's binding relationships, the direct ones first. Prims that are alike have the same. */
typedef struct sc_binding_rels {
    sc_binding_rel *items;
    uint32_t count;
} sc_binding_rels;

/* The bindings of a prim and its ancestors; NULL if there are none. */
typedef struct sc_binding_scope sc_binding_scope;

sc_binding_rels sc_binding_rels_read(const sc_reader *reader, const sc_prim *prim, sc_arena *arena);

/* The same for the purpose of a name such as `material:binding:physics`, which then stands for `preview`. */
sc_binding_rels sc_binding_rels_for(const sc_reader *reader, const sc_prim *prim, sc_token binding_name,
                                    sc_arena *arena);

/* The scope of `at`, given its parent's. */
const sc_binding_scope *sc_binding_scope_enter(const sc_reader *reader, sc_collections *collections,
                                               const sc_binding_scope *outer, sc_prim_at at,
                                               sc_binding_rels rels, sc_arena *arena);

/* The target of the winning binding, which need not be a material; 0 if there is none. */
sc_path sc_bound_material(const sc_reader *reader, const sc_collections *collections,
                          const sc_binding_scope *scope, sc_path prim);

#endif
