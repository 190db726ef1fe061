/* Which part of a scene a stage composes: its population mask, and which payloads it loads. */
#ifndef SC_SCOPE_H
#define SC_SCOPE_H

#include "base/hash.h"
#include "base/path.h"
#include "base/vec.h"

typedef struct sc_load_rule {
    sc_path prim; /* it holds for descendants too, unless they have their own */
    bool loaded;
} sc_load_rule;

/* Zeroed, it takes in everything. */
typedef struct sc_scope {
    SC_VEC(sc_path) mask; /* only these prims, their ancestors and their descendants */
    SC_VEC(sc_load_rule) rules;
} sc_scope;

void sc_scope_release(scrim_context *context, sc_scope *scope);

bool sc_scope_includes(const scrim_context *context, const sc_scope *scope, sc_path prim);

/* A prim is also loaded when a descendant is, since that may lie in its payload. */
bool sc_scope_loads(const scrim_context *context, const sc_scope *scope, sc_path prim);

/* Adds a rule over those for the prim and its descendants. False on failure. */
bool sc_scope_set_loaded(scrim_context *context, sc_scope *scope, sc_path prim, bool loaded);

/* Instances can share a prototype only if the scope treats their descendants alike. */
void sc_scope_add_to_key(const scrim_context *context, const sc_scope *scope, sc_path instance,
                         sc_digest *key);

#endif
