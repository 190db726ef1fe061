#include "stage/scope.h"

void sc_scope_release(scrim_context *context, sc_scope *scope)
{
    SC_VEC_FREE(context, &scope->mask);
    SC_VEC_FREE(context, &scope->rules);
}

static bool includes_subtree(const scrim_context *context, const sc_scope *scope, sc_path prim)
{
    for (size_t i = 0; i < scope->mask.count; i++)
        if (sc_path_has_prefix(context, prim, scope->mask.data[i]))
            return true;
    return scope->mask.count == 0;
}

bool sc_scope_includes(const scrim_context *context, const sc_scope *scope, sc_path prim)
{
    for (size_t i = 0; i < scope->mask.count; i++)
        if (sc_path_has_prefix(context, scope->mask.data[i], prim))
            return true;
    return includes_subtree(context, scope, prim);
}

/* A later rule replaces every earlier one at or below its prim, so the last that applies is the nearest. */
static bool inherited_rule(const scrim_context *context, const sc_scope *scope, sc_path prim)
{
    for (size_t i = scope->rules.count; i--;)
        if (sc_path_has_prefix(context, prim, scope->rules.data[i].prim))
            return scope->rules.data[i].loaded;
    return true;
}

bool sc_scope_loads(const scrim_context *context, const sc_scope *scope, sc_path prim)
{
    for (size_t i = 0; i < scope->rules.count; i++)
        if (scope->rules.data[i].loaded && sc_path_has_prefix(context, scope->rules.data[i].prim, prim))
            return true;
    return inherited_rule(context, scope, prim);
}

bool sc_scope_set_loaded(scrim_context *context, sc_scope *scope, sc_path prim, bool loaded)
{
    if (!SC_RESERVE(context, &scope->rules, 1))
        return false;
    size_t kept = 0;
    for (size_t i = 0; i < scope->rules.count; i++)
        if (!sc_path_has_prefix(context, scope->rules.data[i].prim, prim))
            scope->rules.data[kept++] = scope->rules.data[i];
    scope->rules.data[kept] = (sc_load_rule){prim, loaded};
    scope->rules.count = kept + 1;
    return true;
}

static void add_if_below(const scrim_context *context, sc_path path, sc_path instance, uint32_t tag,
                         sc_digest *key)
{
    if (path == instance || !sc_path_has_prefix(context, path, instance))
        return;
    for (; path != instance; path = sc_path_parent(context, path))
        sc_digest_add(key, &sc_path_get(context, path)->name, sizeof(sc_token));
    sc_digest_add(key, (uint32_t[]){0, tag}, 2 * sizeof tag);
}

void sc_scope_add_to_key(const scrim_context *context, const sc_scope *scope, sc_path instance,
                         sc_digest *key)
{
    bool whole[] = {includes_subtree(context, scope, instance), inherited_rule(context, scope, instance)};
    sc_digest_add(key, whole, sizeof whole);
    for (size_t i = 0; !whole[0] && i < scope->mask.count; i++)
        add_if_below(context, scope->mask.data[i], instance, 2, key);
    for (size_t i = 0; i < scope->rules.count; i++)
        add_if_below(context, scope->rules.data[i].prim, instance, scope->rules.data[i].loaded, key);
}
