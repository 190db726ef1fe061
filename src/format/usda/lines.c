/* The lines that specs and arcs are on. Line breaks are counted on demand, from where the last count stopped,
 * so the rest of the reader need not watch for them. */
#include "format/usda/reader.h"

typedef int8_t lanes __attribute__((vector_size(16)));

enum { MOST_ROUNDS = 15 }; /* so that the sum of all sixteen lanes fits a byte */

static size_t count_bytes(const char *at, const char *end, char wanted)
{
    size_t count = 0;
    while ((size_t)(end - at) >= sizeof(lanes)) {
        lanes found = {0}, bytes;
        for (size_t left = SC_MIN((size_t)(end - at) / sizeof bytes, MOST_ROUNDS); left; left--) {
            memcpy(&bytes, at, sizeof bytes);
            found -= (lanes)(bytes == (int8_t)wanted);
            at += sizeof bytes;
        }
        uint64_t halves[2];
        memcpy(halves, &found, sizeof halves);
        count += (size_t)((halves[0] + halves[1]) * UINT64_C(0x0101010101010101) >> 56);
    }
    for (; at < end; at++)
        count += *at == wanted;
    return count;
}

void sc_usda_start_lines(sc_usda_reader *r)
{
    const char *at = r->at;
    while (at < r->end && *at != '\n' && *at != '\r')
        at++;
    r->line_break = r->end - at > 1 && at[0] == '\r' && at[1] != '\n' ? '\r' : '\n';
    r->counted = r->at;
    r->line = 1;
}

void sc_usda_count_lines(sc_usda_reader *r, const char *to)
{
    if (to > r->counted && r->status == SCRIM_OK) {
        r->line += count_bytes(r->counted, to, r->line_break);
        r->counted = to;
    }
}

uint32_t sc_usda_line(sc_usda_reader *r)
{
    sc_usda_count_lines(r, r->at);
    return r->line <= SC_MAX_LINE ? (uint32_t)r->line : 0;
}

sc_spec *sc_usda_add_spec(sc_usda_reader *r, sc_spec *parent, sc_spec_type type, sc_token name, uint32_t line)
{
    sc_spec *spec = sc_spec_add(r->layer, parent, type, name);
    if (spec)
        spec->line = line & SC_MAX_LINE;
    return spec;
}

void sc_usda_note_arc(sc_usda_reader *r, uint32_t line, sc_token asset, sc_path prim)
{
    (void)SC_PUSH(r->context, &r->layer->arc_lines, (sc_arc_line){r->prim->line, line, asset, prim});
}
