/* The little of Modelica's syntax that is needed without a compiler. */
#ifndef SC_MODELICA_TEXT_H
#define SC_MODELICA_TEXT_H

#include "base/token.h"

/* Whether it is a plain name, or with `dotted` several joined by dots. Only such names are ever written into
 * generated text or a compiler's script. */
bool sc_is_modelica_name(sc_str name, bool dotted);

/* The package that a file says it is within; empty if none. */
sc_str sc_modelica_within(sc_str source);

/* The full name of the file's first class, or of `chosen` in it; 0 if there is none. */
sc_token sc_modelica_class(scrim_context *context, sc_str source, sc_token chosen);

#endif
