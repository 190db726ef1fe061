/* Tokens: interned strings. */
#ifndef SC_TOKEN_H
#define SC_TOKEN_H

#include "base/context.h"

enum {
    SC_T_EMPTY,
#define TOKEN(name) SC_T_##name,
#define NAMED(name, text) SC_T_##name,
#include "base/known_tokens.def"
#undef TOKEN
#undef NAMED
    SC_T_KNOWN_COUNT
};

void sc_tokens_init(scrim_context *context);

/* 0 for the empty string, and on failure. */
sc_token sc_token_from(scrim_context *context, sc_str text);

/* 0 unless the text is already a token; a name that is not cannot be in any layer. */
sc_token sc_token_find(const scrim_context *context, sc_str text);

/* The token for `a` followed by `b`. */
sc_token sc_token_join(scrim_context *context, sc_str a, sc_str b);

/* Ends in a NUL, and lives as long as the context. */
static inline sc_str sc_token_str(const scrim_context *context, sc_token token)
{
    return *(const sc_str *)sc_intern_record(&context->tokens, token);
}

static inline const char *sc_token_text(const scrim_context *context, sc_token token)
{
    return sc_token_str(context, token).data;
}

/* Of items that begin with distinct tokens and are in their byte order, the one that begins with `token`, or
 * NULL. */
const void *sc_token_search(const scrim_context *context, const void *items, size_t count, size_t size,
                            sc_token token);

/* USD's dictionary order, which ignores case and reads runs of digits as numbers: `_c a2 a10 B b`. */
int sc_dictionary_order(sc_str a, sc_str b);

/* Comparisons for sc_sort() over items that begin with a token; `context` is the user pointer. */
int sc_token_byte_order(const void *a, const void *b, void *context);
int sc_token_dictionary_order(const void *a, const void *b, void *context);

#endif
