/* Dictionaries within dictionaries. Readers bound how deeply they nest. */
#ifndef SC_DICTIONARY_H
#define SC_DICTIONARY_H

#include "layer/value.h"

/* The entries of both. Where both have one, two dictionaries merge in turn, and otherwise `stronger` wins. */
sc_value sc_dictionary_merge(const sc_value *stronger, const sc_value *weaker, sc_arena *arena);

/* The entry at a path such as "a:b", or NULL. A key that itself holds colons is found too. */
const sc_value *sc_dictionary_find_path(const scrim_context *context, const sc_value *dictionary,
                                        sc_str path);

#endif
