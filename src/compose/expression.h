/* Variable expressions: asset paths and variant selections in backticks, such as `"props/${KIND}.usd"`. */
#ifndef SC_EXPRESSION_H
#define SC_EXPRESSION_H

#include "layer/value.h"

/* The `expressionVariables` in force in a layer stack. */
typedef struct sc_variables {
    const struct sc_variables *stronger; /* those of the stack that refers to this one, or NULL */
    const sc_value *dictionary;
    uint32_t id;
} sc_variables;

/* Accepts NULL. */
const sc_value *sc_variables_find(const scrim_context *context, const sc_variables *variables, sc_token name);

static inline bool sc_is_expression(sc_str text)
{
    return text.size > 2 && text.data[0] == '`' && text.data[text.size - 1] == '`';
}

/* Evaluates an expression that must give a string, or None, which reads as empty. The result is in `arena` or
 * the variables. Returns NULL, or else what is wrong, in `arena`. */
const char *sc_expression_string(sc_arena *arena, const sc_variables *variables, sc_str expression,
                                 sc_str *result);

#endif
