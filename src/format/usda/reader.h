/* The text reader's state, and the parts of the grammar that its files share.
 *
 * The grammar is read by recursive descent, straight from the bytes. Between calls the cursor is at a token,
 * past any blanks and comments. Line breaks count only where the meaning depends on them.
 *
 * The first failure is recorded and moves the cursor to the end, so everything after it finds nothing to read
 * and unwinds with harmless values. Only allocations need checking on the way. */
#ifndef SC_USDA_READER_H
#define SC_USDA_READER_H

#include "base/vec.h"
#include "layer/layer.h"
#include "layer/list_op.h"
#include "layer/type_names.h"

enum { SC_USDA_FEW_FIELDS = 16 };

/* A run of whole elements from an array of numbers, and where they go. */
typedef struct sc_usda_chunk {
    const char *begin, *end;
    void *out;
    uint32_t count;
    uint8_t type; /* sc_type */
    bool failed;
} sc_usda_chunk;

typedef struct sc_usda_reader {
    const char *at, *end;
    const char *previous; /* the end of the last token */
    scrim_context *context;
    sc_layer *layer;
    sc_str text;
    bool borrowed; /* the text is the layer's source itself, not a transcoded copy */
    scrim_error *error;
    scrim_status status;
    unsigned mark;
    uint32_t depth;
    size_t settled;      /* how much of the text has been evicted and reported */
    const char *counted; /* `line` is the line of this byte */
    size_t line;
    char line_break; /* LF, or CR if the first line ends in that alone */

    const sc_spec *prim; /* the prim or variant being read, or the root */
    sc_path anchor;      /* its path, once something relative has needed it */

    SC_VEC(char) stack; /* the items of every list that is still open */
    sc_text unescaped;

    sc_spec *open; /* the spec whose fields are in `fields` */
    sc_field fields[SC_USDA_FEW_FIELDS];
    sc_map field_places; /* (spec, name) to index, for specs with more */

    SC_VEC(sc_usda_chunk) chunks;
    bool deferring; /* chunks wait, so that many arrays are parsed at once */
    bool misjudged; /* a chunk that waited was not plain numbers: read again without deferring */
} sc_usda_reader;

/* scan.c: tokens. */

SC_PRINTF(3, 4) void sc_usda_fail(sc_usda_reader *r, const char *where, const char *format, ...);

void sc_usda_fail_nesting(sc_usda_reader *r, const char *where);

/* Fails at the cursor with "expected WHAT, found ...". */
void sc_usda_expected(sc_usda_reader *r, const char *what);

/* Moves to the first token at or after `to`. */
void sc_usda_advance(sc_usda_reader *r, const char *to);

static inline char sc_usda_peek(const sc_usda_reader *r)
{
    return (char)(r->at < r->end ? *r->at : '\0');
}

static inline bool sc_usda_at_string(const sc_usda_reader *r)
{
    return sc_usda_peek(r) == '"' || sc_usda_peek(r) == '\'';
}

/* Whether a line break lies between the last token and the cursor. */
bool sc_usda_on_new_line(const sc_usda_reader *r);

bool sc_usda_accept(sc_usda_reader *r, char c);
void sc_usda_expect(sc_usda_reader *r, char c);

/* An identifier, as sc_usda_name_size() measures it. */
sc_str sc_usda_name(sc_usda_reader *r, char joiner, const char *what);

bool sc_usda_accept_word(sc_usda_reader *r, const char *word);

/* Takes one of a list of words (see syntax.h) and returns its index, or -1. */
int sc_usda_accept_choice(sc_usda_reader *r, const char *words);
int sc_usda_choice(sc_usda_reader *r, const char *words, const char *what);

/* These two last until the next call of either. */
sc_str sc_usda_string(sc_usda_reader *r);
sc_str sc_usda_asset(sc_usda_reader *r);

sc_token sc_usda_token(sc_usda_reader *r);

/* A dictionary's key: a name or a string. */
sc_token sc_usda_key_token(sc_usda_reader *r);

sc_path sc_usda_path(sc_usda_reader *r);

/* A path that is made absolute against the enclosing prim. Only `<>` gives 0 without failing. */
sc_path sc_usda_absolute_path(sc_usda_reader *r);

/* The enclosing prim's path, without variant selections. */
sc_path sc_usda_anchor(sc_usda_reader *r);

/* lines.c */

/* Sets up the count of lines, once the text is known. */
void sc_usda_start_lines(sc_usda_reader *r);

/* Counts ahead, over text that holds no spec and is about to leave memory. */
void sc_usda_count_lines(sc_usda_reader *r, const char *to);

/* The cursor's line, or 0 past SC_MAX_LINE. */
uint32_t sc_usda_line(sc_usda_reader *r);

/* As sc_spec_add(), for a spec that is named on that line. */
sc_spec *sc_usda_add_spec(sc_usda_reader *r, sc_spec *parent, sc_spec_type type, sc_token name,
                          uint32_t line);

/* Remembers the line of an arc of the enclosing prim, or of a sublayer. */
void sc_usda_note_arc(sc_usda_reader *r, uint32_t line, sc_token asset, sc_path prim);

/* collect.c: lists, nesting and fields. */

/* Loop conditions, false once they have taken `closer`. Statements may have semicolons between them; items
 * must have commas, and may end in one. */
bool sc_usda_next_statement(sc_usda_reader *r, char closer);
bool sc_usda_next_item(sc_usda_reader *r, char closer, size_t index);

/* Takes the bracket that opens something recursive. If true, lower `depth` again afterwards. */
bool sc_usda_enter(sc_usda_reader *r, char opener);

void sc_usda_push(sc_usda_reader *r, const void *item, size_t size);

/* Sorts the items pushed since `base`, and keeps the first or the last of those that compare equal. */
void sc_usda_sort(sc_usda_reader *r, size_t base, size_t size,
                  int (*compare)(const void *, const void *, void *), bool keep_last);

/* Moves the items pushed since `base` into the layer, as a value with a count. */
sc_value sc_usda_pop(sc_usda_reader *r, size_t base, size_t size, sc_type type);

/* A value that points to a copy of `item` in the layer, or no value on failure. */
sc_value sc_usda_keep(sc_usda_reader *r, sc_type type, const void *item, size_t size);

/* The field's value, which is added with no type if absent. NULL on failure. */
sc_value *sc_usda_field(sc_usda_reader *r, sc_spec *spec, sc_token name);
void sc_usda_set(sc_usda_reader *r, sc_spec *spec, sc_token name, sc_value value);

/* Moves the fields of the open spec into the layer. */
void sc_usda_close_spec(sc_usda_reader *r);

/* read_value.c */

typedef union sc_usda_any_element {
    double numbers[16];
    sc_str text;
    sc_path path;
    sc_reference reference;
} sc_usda_any_element;

/* Text gives a quaternion's real part first. `size` is that of one component. */
static inline void sc_usda_move_real_last(void *quaternion, size_t size)
{
    char real[sizeof(double)], *bytes = quaternion;
    memcpy(real, bytes, size);
    memmove(bytes, bytes + size, 3 * size);
    memcpy(bytes + 3 * size, real, size);
}

/* Reads one element of an attribute type, as sc_type_describe() sizes it. */
void sc_usda_element(sc_usda_reader *r, sc_type type, void *out);
double sc_usda_double(sc_usda_reader *r);
double sc_usda_time(sc_usda_reader *r);

/* A type name with its `[]`, if it has one. */
sc_str sc_usda_type_name(sc_usda_reader *r);

sc_value sc_usda_value(sc_usda_reader *r, sc_type type, bool array);
sc_value sc_usda_dictionary(sc_usda_reader *r);

/* A value of unknown type, as a string of its source without comments or line breaks. */
sc_value sc_usda_source_text(sc_usda_reader *r);

/* A dictionary or source text, wrapped as SC_TYPE_UNREGISTERED. */
sc_value sc_usda_unregistered(sc_usda_reader *r);

/* read_numbers.c */

/* Reads an array that holds only plain numbers. For any other it returns false and leaves the cursor. */
bool sc_usda_number_array(sc_usda_reader *r, sc_type type, sc_value *array);

/* Parses the chunks that are waiting, and lets the text before the cursor leave memory. */
void sc_usda_settle(sc_usda_reader *r);

/* read_metadata.c */

/* The block in parentheses, if there is one. */
void sc_usda_metadata(sc_usda_reader *r, sc_spec *spec);

/* Takes `prepend` or its like, if it is there. */
sc_list_part sc_usda_list_part(sc_usda_reader *r);

/* The names of a `reorder` statement. */
sc_value sc_usda_name_list(sc_usda_reader *r);

/* Reads a list into one part of a list-op field. */
void sc_usda_list_op(sc_usda_reader *r, sc_spec *spec, sc_token field, sc_type type, sc_list_part part);

/* read_property.c, read_spline.c, read_array_edit.c and anchor_expression.c */

/* One statement about a property, from after its `prepend` or the like. */
void sc_usda_property(sc_usda_reader *r, sc_spec *prim, sc_list_part part);

sc_value sc_usda_spline(sc_usda_reader *r, sc_type type);
sc_value sc_usda_array_edit(sc_usda_reader *r, sc_type type);

/* Makes the relative paths absolute in a path expression, or an array of them, that has just been read. */
void sc_usda_anchor_expressions(sc_usda_reader *r, sc_value value);

#endif
