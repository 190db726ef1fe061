#include "base/path.h"

#include "base/hash.h"

static_assert(sizeof(sc_path_node) == SC_INTERN_RECORD, "a path's record is its node");

static bool matches(const void *record, const void *key)
{
    return memcmp(record, key, sizeof(sc_path_node)) == 0;
}

static bool create(void *record, const void *key, sc_arena *arena)
{
    (void)arena;
    memcpy(record, key, sizeof(sc_path_node));
    return true;
}

static uint32_t hash_of(sc_path_node node)
{
    uint64_t hash =
        sc_hash_mix((uint64_t)node.parent << 32 | node.name, (uint64_t)node.extra * 0x9E3779B1U << 8);
    return (uint32_t)hash + node.kind;
}

static sc_path intern(scrim_context *context, sc_path_node node)
{
    static const sc_intern_kind kind = {matches, create};
    return sc_intern(&context->paths, &kind, hash_of(node), &node);
}

void sc_path_expect_child(const scrim_context *context, sc_path parent, sc_token name)
{
    sc_intern_expect(&context->paths,
                     hash_of((sc_path_node){.parent = parent, .name = name, .kind = SC_PATH_PRIM}));
}

void sc_paths_init(scrim_context *context)
{
    if (!sc_interner_init(&context->paths, context))
        return;
    intern(context, (sc_path_node){.kind = SC_PATH_BASE});
    intern(context, (sc_path_node){.kind = SC_PATH_BASE, .flags = SC_PATH_IS_RELATIVE});
}

sc_path sc_path_append(scrim_context *context, sc_path parent, sc_path_kind kind, sc_token name,
                       uint32_t extra)
{
    const sc_path_node *above = sc_path_get(context, parent);
    if (!parent || above->depth >= SC_PATH_MAX_DEPTH || !(kind == SC_PATH_TARGET ? extra : name))
        return 0;
    uint8_t flags = (uint8_t)(above->flags | (kind == SC_PATH_VARIANT ? SC_PATH_HAS_VARIANT : 0));
    return intern(context,
                  (sc_path_node){parent, name, extra, (uint16_t)(above->depth + 1), (uint8_t)kind, flags});
}

static sc_path append_like(scrim_context *context, sc_path parent, const sc_path_node *element)
{
    return sc_path_append(context, parent, (sc_path_kind)element->kind, element->name, element->extra);
}

sc_path sc_path_ancestor(const scrim_context *context, sc_path path, uint32_t depth)
{
    for (const sc_path_node *node; (node = sc_path_get(context, path))->depth > depth;)
        path = node->parent;
    return path;
}

sc_path sc_path_prim(const scrim_context *context, sc_path path)
{
    for (const sc_path_node *node; (node = sc_path_get(context, path))->kind >= SC_PATH_PROPERTY;)
        path = node->parent;
    return path;
}

bool sc_path_has_prefix(const scrim_context *context, sc_path path, sc_path prefix)
{
    return prefix && sc_path_ancestor(context, path, sc_path_depth(context, prefix)) == prefix;
}

static sc_path rebase(scrim_context *context, sc_path path, sc_path from, sc_path to)
{
    if (path == from)
        return to;
    const sc_path_node *node = sc_path_get(context, path);
    return append_like(context, rebase(context, node->parent, from, to), node);
}

sc_path sc_path_replace_prefix(scrim_context *context, sc_path path, sc_path from, sc_path to)
{
    return from != to && sc_path_has_prefix(context, path, from) ? rebase(context, path, from, to) : path;
}

sc_path sc_path_strip_variants(scrim_context *context, sc_path path)
{
    const sc_path_node *node = sc_path_get(context, path);
    if (!(node->flags & SC_PATH_HAS_VARIANT))
        return path;
    sc_path parent = sc_path_strip_variants(context, node->parent);
    return node->kind == SC_PATH_VARIANT ? parent : append_like(context, parent, node);
}

static bool is_dot_dot(const scrim_context *context, const sc_path_node *node)
{
    return node->kind == SC_PATH_PRIM && sc_str_equal(sc_token_str(context, node->name), SC_STR(".."));
}

sc_path sc_path_absolute(scrim_context *context, sc_path path, sc_path anchor)
{
    const sc_path_node *node = sc_path_get(context, path);
    if (!(node->flags & SC_PATH_IS_RELATIVE))
        return path;
    if (path == SC_PATH_HERE)
        return anchor;
    sc_path parent = sc_path_absolute(context, node->parent, anchor);
    return is_dot_dot(context, node) ? sc_path_parent(context, parent) : append_like(context, parent, node);
}

static int compare_tokens(const scrim_context *context, sc_token a, sc_token b)
{
    return sc_str_compare(sc_token_str(context, a), sc_token_str(context, b));
}

int sc_path_compare(const scrim_context *context, sc_path a, sc_path b)
{
    uint32_t a_depth = sc_path_depth(context, a), b_depth = sc_path_depth(context, b);
    a = sc_path_ancestor(context, a, b_depth);
    b = sc_path_ancestor(context, b, a_depth);
    if (a == b)
        return (a_depth > b_depth) - (a_depth < b_depth);
    const sc_path_node *x = sc_path_get(context, a), *y = sc_path_get(context, b);
    if (!x->depth)
        return a < b ? -1 : 1; /* empty, `/` and `.` have fixed ids */
    while (x->parent != y->parent && x->depth > 1) {
        x = sc_path_get(context, x->parent);
        y = sc_path_get(context, y->parent);
    }
    if (x->parent != y->parent)
        return x->parent < y->parent ? -1 : 1;
    if (x->kind != y->kind)
        return y->kind - x->kind; /* properties come before children */
    if (x->kind == SC_PATH_TARGET)
        return sc_path_compare(context, x->extra, y->extra);
    return x->name != y->name ? compare_tokens(context, x->name, y->name)
                              : compare_tokens(context, x->extra, y->extra);
}

static void write_element(sc_text *out, const sc_path_node *node)
{
    const scrim_context *context = out->context;
    const sc_path_node *parent = sc_path_get(context, node->parent);
    sc_str name = sc_token_str(context, node->name);
    if (node->kind == SC_PATH_VARIANT) {
        sc_text_format(out, "{%s=%s}", name.data, sc_token_text(context, node->extra));
    } else if (node->kind == SC_PATH_TARGET) {
        sc_text_add_char(out, '[');
        sc_path_write(out, node->extra);
        sc_text_add_char(out, ']');
    } else {
        if (node->kind == SC_PATH_PRIM ? parent->kind == SC_PATH_PRIM : is_dot_dot(context, parent))
            sc_text_add_char(out, '/');
        if (node->kind == SC_PATH_PROPERTY)
            sc_text_add_char(out, '.');
        sc_text_add(out, name);
    }
}

void sc_path_write(sc_text *out, sc_path path)
{
    const sc_path_node *node = sc_path_get(out->context, path);
    if (node->kind == SC_PATH_BASE) {
        sc_text_add_char(out, path == SC_PATH_ROOT ? '/' : '.');
    } else if (path) {
        if (node->parent != SC_PATH_HERE)
            sc_path_write(out, node->parent);
        write_element(out, node);
    }
}

const char *sc_path_text(scrim_context *context, sc_path path)
{
    sc_text text;
    sc_text_init(&text, context);
    sc_path_write(&text, path);
    return sc_token_text(context, sc_text_finish_token(&text));
}
