/* The one table of flags, from which both parsing and help come. */
#ifndef APP_FLAGS_H
#define APP_FLAGS_H

#include "options.h"

/* Each array has room for every argument. */
typedef struct app_lists {
    const char **search_paths, **mask, **muted;
    scrim_scheme *schemes;
    scrim_variant_choice *variants;
    scrim_variant_fallback *fallbacks;
} app_lists;

typedef struct app_flag {
    const char *name, *short_name;
    const char *value; /* as help shows it; NULL for a switch */
    unsigned group;    /* 0 for every command */
    bool (*take)(app_options *options, char *value);
    size_t field; /* if there is no `take`: the offset of a bool, or with `value` of a string */
    const char *help;
    const char *wanted; /* what `take` accepts, for when it refuses */
} app_flag;

extern const app_flag app_flags[];
extern const size_t app_flag_count;

#endif
