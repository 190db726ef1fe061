#include "grid/usd/author.h"

#include "base/number.h"
#include "grid/usd/name.h"
#include "scene/motion.h"

void sc_grid_author_release(sc_grid_author *author)
{
    SC_VEC_FREE(author->arena.context, &author->ops);
    sc_arena_release(&author->arena);
}

/* Releases the text. */
static const char *keep(sc_grid_author *author, sc_text *text)
{
    const char *copy = text->status == SCRIM_OK ? sc_arena_str(&author->arena, sc_text_str(text)).data : NULL;
    sc_text_release(text);
    if (!copy)
        author->status = SCRIM_ERROR_MEMORY;
    return copy ? copy : "";
}

const char *sc_grid_print(sc_grid_author *author, const char *format, ...)
{
    sc_text text;
    sc_text_init(&text, author->arena.context);
    va_list arguments;
    va_start(arguments, format);
    sc_text_vformat(&text, format, arguments);
    va_end(arguments);
    return keep(author, &text);
}

/* `item`, if there is one, becomes the op's list. */
static void add_op(sc_grid_author *author, scrim_op op, const char *item)
{
    const char *space = op.type_name ? strchr(op.type_name, ' ') : NULL;
    if (space) /* a document takes `uniform` and `custom` from the schema */
        op.type_name = space + 1;
    if (item) {
        op.items = (const char *const *)sc_arena_copy(&author->arena, (const void *)&item, 1, sizeof item);
        op.item_count = 1;
    }
    if ((item && !op.items) || !SC_PUSH(author->arena.context, &author->ops, op))
        author->status = SCRIM_ERROR_MEMORY;
}

const char *sc_grid_refer(sc_grid_author *author, const char *parent, const char *name, const char *type,
                          const char *reference)
{
    const char *path = sc_grid_print(author, "%s/%s", parent[0] && parent[1] ? parent : "", name);
    if (!author->layer) {
        add_op(author,
               SCRIM_OP(.kind = SCRIM_OP_ADD_PRIM, .path = parent, .name = sc_grid_print(author, "%s", name),
                        .type_name = type, .text = reference),
               NULL);
        return path;
    }
    if (author->status == SCRIM_OK)
        author->status = scrim_layer_define(author->layer, path, SCRIM_SPECIFIER_DEF, type, author->error);
    if (author->status == SCRIM_OK && reference)
        author->status =
            scrim_layer_add_arc(author->layer, path, &SCRIM_ARC(.prim = reference), author->error);
    return path;
}

const char *sc_grid_define(sc_grid_author *author, const char *parent, const char *name, const char *type)
{
    return sc_grid_refer(author, parent, name, type, NULL);
}

void sc_grid_remove(sc_grid_author *author, const char *prim)
{
    add_op(author, SCRIM_OP(.kind = SCRIM_OP_REMOVE_PRIM, .path = prim), NULL);
}

void sc_grid_set_value(sc_grid_author *author, const char *prim, const char *type, const char *name,
                       const scrim_value *value)
{
    const char *path = sc_grid_print(author, "%s.%s", prim, name);
    if (author->status == SCRIM_OK)
        author->status = scrim_layer_set(author->layer, path, type, SCRIM_TIME_DEFAULT, value, author->error);
}

void sc_grid_set_field(sc_grid_author *author, const char *path, const char *field, const scrim_value *value)
{
    if (author->status == SCRIM_OK)
        author->status = scrim_layer_set_metadata(author->layer, path, field, value, author->error);
}

static void set_literal(sc_grid_author *author, const char *prim, const char *type, const char *name,
                        const char *literal)
{
    add_op(author,
           SCRIM_OP(.kind = SCRIM_OP_SET_ATTRIBUTE, .path = prim, .name = name, .type_name = type,
                    .text = literal),
           NULL);
}

static void set_doubles(sc_grid_author *author, const char *prim, const char *type, const char *name,
                        const double *numbers, uint32_t count)
{
    if (author->layer) {
        sc_grid_set_value(author, prim, type, name, SCRIM_ONE(DOUBLE, count, numbers));
        return;
    }
    sc_text text;
    sc_text_init(&text, author->arena.context);
    for (uint32_t i = 0; i < count; i++) {
        sc_text_add(&text, sc_str_from(i ? ", " : count > 1 ? "(" : ""));
        sc_text_add_double(&text, numbers[i]);
    }
    sc_text_add(&text, sc_str_from(count > 1 ? ")" : ""));
    set_literal(author, prim, type, name, keep(author, &text));
}

void sc_grid_set_floats(sc_grid_author *author, const char *prim, const char *type, const char *name,
                        const float *numbers, uint32_t count)
{
    double wide[4];
    for (uint32_t i = 0; i < count; i++)
        wide[i] = sc_nearest_float(numbers[i]);
    set_doubles(author, prim, type, name, wide, count);
}

void sc_grid_set_text(sc_grid_author *author, const char *prim, const char *type, const char *name,
                      const char *text)
{
    const char *quote = strcmp(type, "asset") == 0 ? "@@@" : strstr(type, "string") ? "" : "\"";
    if (author->layer)
        sc_grid_set_value(author, prim, type, name, SCRIM_TEXT(text));
    else
        set_literal(author, prim, type, name, sc_grid_print(author, "%s%s%s", quote, text, quote));
}

void sc_grid_set_real_name(sc_grid_author *author, const char *prim, const char *name)
{
    if (author->layer)
        sc_grid_set_field(author, prim, "displayName", SCRIM_TEXT(name));
    else
        sc_grid_set_text(author, prim, "custom string", SC_GRID_REAL_NAME, name);
}

void sc_grid_set_bool(sc_grid_author *author, const char *prim, const char *name, bool value)
{
    if (author->layer)
        sc_grid_set_value(author, prim, "uniform bool", name, SCRIM_ONE(BOOL, 1, &value));
    else
        set_literal(author, prim, "bool", name, value ? "true" : "false");
}

static void set_target(sc_grid_author *author, const char *prim, const char *name, const char *target)
{
    const char *path = sc_grid_print(author, "%s.%s", prim, name);
    if (author->status == SCRIM_OK && target)
        author->status = scrim_layer_set_targets(author->layer, path, SCRIM_TEXT(target), author->error);
}

void sc_grid_connect(sc_grid_author *author, const char *prim, const char *type, const char *name,
                     const char *source)
{
    if (!author->layer) {
        add_op(author,
               SCRIM_OP(.kind = SCRIM_OP_SET_CONNECTION, .path = prim, .name = name, .type_name = type),
               source);
        return;
    }
    sc_grid_set_value(author, prim, type, name, NULL);
    set_target(author, prim, name, source);
}

void sc_grid_bind(sc_grid_author *author, const char *prim, const char *material)
{
    static const char schema[] = "MaterialBindingAPI", name[] = "material:binding";
    if (!author->layer) {
        add_op(author, SCRIM_OP(.kind = SCRIM_OP_SET_API_SCHEMAS, .path = prim), schema);
        add_op(author, SCRIM_OP(.kind = SCRIM_OP_SET_RELATIONSHIP, .path = prim, .name = name), material);
    } else if (material) {
        if (author->status == SCRIM_OK)
            author->status =
                scrim_layer_define(author->layer, prim, SCRIM_SPECIFIER_OVER, NULL, author->error);
        sc_grid_set_field(author, prim, "apiSchemas", SCRIM_MANY(STRING, 1, (const char *[]){schema}, 1));
        set_target(author, prim, name, material);
    }
}

/* `second` may be NULL. */
static void set_order(sc_grid_author *author, const char *prim, const char *first, const char *second)
{
    if (author->layer)
        sc_grid_set_value(author, prim, "uniform token[]", "xformOpOrder",
                          SCRIM_MANY(STRING, 1, ((const char *[]){first, second}), second ? 2 : 1));
    else
        set_literal(author, prim, "token[]", "xformOpOrder",
                    second ? sc_grid_print(author, "[\"%s\", \"%s\"]", first, second)
                           : sc_grid_print(author, "[\"%s\"]", first));
}

/* A document turns what ops say from Y up to its own axis, so they say it turned the other way. */
static bool is_turned(const sc_grid_author *author)
{
    return !author->layer && author->units.z_up;
}

void sc_grid_set_pose(sc_grid_author *author, const char *prim, const double position[3],
                      const double rotation[4])
{
    size_t y = is_turned(author) ? 2 : 1, z = 3 - y;
    double sign = is_turned(author) ? -1 : 1, unit = author->units.meters;
    set_doubles(author, prim, "double3", "xformOp:translate",
                (double[]){position[0] * unit, position[y] * unit, sign * position[z] * unit}, 3);
    /* In text the real part comes first. */
    set_doubles(
        author, prim, "quatd", "xformOp:orient",
        author->layer ? rotation : (double[]){rotation[3], rotation[0], rotation[y], sign * rotation[z]}, 4);
    set_order(author, prim, "xformOp:translate", "xformOp:orient");
}

static void set_factors(sc_grid_author *author, const char *prim, const double scale[3])
{
    size_t y = is_turned(author) ? 2 : 1;
    set_doubles(author, prim, "double3", "xformOp:scale", (double[]){scale[0], scale[y], scale[3 - y]}, 3);
}

void sc_grid_set_scale(sc_grid_author *author, const char *prim, const double scale[3])
{
    set_factors(author, prim, scale);
    set_order(author, prim, "xformOp:scale", NULL);
}

void sc_grid_set_frame(sc_grid_author *author, const char *prim)
{
    double factor = 1 / author->units.meters;
    if (author->units.z_up && factor == 1)
        return;
    set_doubles(author, prim, "double", "xformOp:rotateX", &(double){author->units.z_up ? 0 : -90}, 1);
    set_factors(author, prim, (double[]){factor, factor, factor});
    set_order(author, prim, "xformOp:rotateX", "xformOp:scale");
}
