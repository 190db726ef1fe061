/* The file names that a clip template stands for. */
#ifndef SC_CLIP_PATTERN_H
#define SC_CLIP_PATTERN_H

#include "base/text.h"

/* A file name with a frame number in it: `name.###.usd`, or `name.###.##.usd` with a fraction. */
typedef struct sc_clip_pattern {
    sc_str before, after;
    size_t whole_digits, fraction_digits;
} sc_clip_pattern;

bool sc_clip_pattern_parse(sc_str text, sc_clip_pattern *pattern);

/* `frame` lies within the range of a 32-bit integer. */
void sc_clip_pattern_write(sc_text *out, const sc_clip_pattern *pattern, double frame);

#endif
