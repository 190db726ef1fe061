/* Scene paths, interned as a tree: each is its parent and one more element. Every function accepts the empty
 * path, 0, and the ones that make a path return it on failure. */
#ifndef SC_PATH_H
#define SC_PATH_H

#include "base/text.h"
#include "base/token.h"

enum {
    SC_PATH_ROOT = 1, /* `/` */
    SC_PATH_HERE = 2, /* `.`, the base of relative paths */
    /* Keeps recursion over a path's elements shallow. Readers refuse nesting long before this. */
    SC_PATH_MAX_DEPTH = 4096
};

typedef enum sc_path_kind {
    SC_PATH_EMPTY,
    SC_PATH_BASE,     /* `/` or `.` */
    SC_PATH_PRIM,     /* `/name`; in a relative path the name may be `..` */
    SC_PATH_VARIANT,  /* `{name=extra}`, where `extra` is a token, empty for the set itself */
    SC_PATH_PROPERTY, /* `.name` */
    SC_PATH_TARGET    /* `[extra]`, where `extra` is a path */
} sc_path_kind;

enum { SC_PATH_IS_RELATIVE = 1, SC_PATH_HAS_VARIANT = 2 };

typedef struct sc_path_node {
    sc_path parent;
    sc_token name;
    uint32_t extra;
    uint16_t depth; /* elements after the base, variant selections included */
    uint8_t kind;
    uint8_t flags;
} sc_path_node;

void sc_paths_init(scrim_context *context);

static inline const sc_path_node *sc_path_get(const scrim_context *context, sc_path path)
{
    return sc_intern_record(&context->paths, path);
}

static inline sc_path sc_path_parent(const scrim_context *context, sc_path path)
{
    return sc_path_get(context, path)->parent;
}

static inline sc_token sc_path_name(const scrim_context *context, sc_path path)
{
    return sc_path_get(context, path)->name;
}

static inline uint32_t sc_path_depth(const scrim_context *context, sc_path path)
{
    return sc_path_get(context, path)->depth;
}

static inline bool sc_path_is(const scrim_context *context, sc_path path, sc_path_kind kind)
{
    return sc_path_get(context, path)->kind == kind;
}

static inline bool sc_path_has_variant(const scrim_context *context, sc_path path)
{
    return sc_path_get(context, path)->flags & SC_PATH_HAS_VARIANT;
}

sc_path sc_path_append(scrim_context *context, sc_path parent, sc_path_kind kind, sc_token name,
                       uint32_t extra);

static inline sc_path sc_path_child(scrim_context *context, sc_path parent, sc_token name)
{
    return sc_path_append(context, parent, SC_PATH_PRIM, name, 0);
}

/* A hint that sc_path_child will follow, so that the cache misses of siblings overlap. */
void sc_path_expect_child(const scrim_context *context, sc_path parent, sc_token name);

static inline sc_path sc_path_property(scrim_context *context, sc_path prim, sc_token name)
{
    return sc_path_append(context, prim, SC_PATH_PROPERTY, name, 0);
}

static inline sc_path sc_path_variant(scrim_context *context, sc_path prim, sc_token set, sc_token choice)
{
    return sc_path_append(context, prim, SC_PATH_VARIANT, set, choice);
}

/* The path cut to `depth` elements. */
sc_path sc_path_ancestor(const scrim_context *context, sc_path path, uint32_t depth);

/* The path without its property and target elements. */
sc_path sc_path_prim(const scrim_context *context, sc_path path);

/* A path is its own prefix. False if either is empty. */
bool sc_path_has_prefix(const scrim_context *context, sc_path path, sc_path prefix);

/* `path` itself unless it has the prefix `from`. */
sc_path sc_path_replace_prefix(scrim_context *context, sc_path path, sc_path from, sc_path to);

sc_path sc_path_strip_variants(scrim_context *context, sc_path path);

/* Anchors a relative path at a prim; empty if it climbs above the root. */
sc_path sc_path_absolute(scrim_context *context, sc_path path, sc_path anchor);

/* Element by element in byte order, so that a path comes just before its descendants. */
int sc_path_compare(const scrim_context *context, sc_path a, sc_path b);

/* Empty for empty or malformed text. */
sc_path sc_path_parse(scrim_context *context, sc_str text);

void sc_path_write(sc_text *out, sc_path path);

/* The path as text that lives as long as the context. For messages and the public API, not for hot loops. */
const char *sc_path_text(scrim_context *context, sc_path path);

/* Whether `name` can be a prim's name; any non-ASCII character counts as a letter. */
bool sc_is_identifier(sc_str name);

#endif
