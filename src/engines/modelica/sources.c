/* A file that is `within` a library brings that whole library. A file or library beside it comes too if the
 * text so far has its name. Nothing is looked for anywhere else, so nothing is ever downloaded. */
#include "base/error.h"
#include "engines/modelica/modelica.h"
#include "sim/modelica_text.h"

typedef struct listing {
    scrim_context *context;
    SC_VEC(sc_token) names; /* a folder's ends in a slash */
} listing;

static bool note_entry(void *user, const char *name, bool is_folder)
{
    listing *l = user;
    if (is_folder ? sc_is_modelica_name(sc_str_from(name), false)
                  : sc_str_ends(sc_str_from(name), SC_STR(".mo")))
        return SC_PUSH(l->context, &l->names,
                       sc_token_join(l->context, sc_str_from(name), is_folder ? SC_STR("/") : SC_STR("")));
    return true;
}

static listing list(scrim_context *context, const char *folder)
{
    listing l = {context, {0}};
    sc_os_list_folder(folder, note_entry, &l);
    sc_sort(l.names.data, l.names.count, sizeof(sc_token), sc_token_byte_order, context);
    return l;
}

/* `place` is a file, or a folder with a slash at its end. */
static scrim_status add_text(sc_model_sources *s, const char *place, scrim_error *error)
{
    scrim_context *context = s->text.context;
    if (!sc_str_ends(sc_str_from(place), SC_STR("/")))
        return sc_append_file(&s->text, place, error);
    listing l = list(context, place);
    scrim_status status = SCRIM_OK;
    for (size_t i = 0; i < l.names.count && status == SCRIM_OK; i++)
        status =
            add_text(s, sc_formatted(context, "%s%s", place, sc_token_text(context, l.names.data[i])), error);
    SC_VEC_FREE(context, &l.names);
    return status;
}

static scrim_status add_unit(sc_model_sources *s, const char *place, scrim_error *error)
{
    scrim_context *context = s->text.context;
    bool is_library = sc_str_ends(sc_str_from(place), SC_STR("/"));
    sc_token file =
        sc_token_join(context, sc_str_from(place), is_library ? SC_STR("package.mo") : SC_STR(""));
    for (size_t i = 0; i < s->files.count; i++)
        if (s->files.data[i] == file)
            return SCRIM_OK;
    if (!sc_os_is_file(sc_token_text(context, file)))
        return SCRIM_OK;
    return SC_PUSH(context, &s->files, file) ? add_text(s, place, error) : SCRIM_ERROR_MEMORY;
}

static scrim_status add_neighbours(sc_model_sources *s, const char *folder, const char *own,
                                   scrim_error *error)
{
    scrim_context *context = s->text.context;
    listing l = list(context, folder);
    scrim_status status = SCRIM_OK;
    for (size_t before = SIZE_MAX; before != s->files.count && status == SCRIM_OK;) {
        before = s->files.count;
        for (size_t i = 0; i < l.names.count && status == SCRIM_OK; i++) {
            const char *name = sc_token_text(context, l.names.data[i]),
                       *place = sc_formatted(context, "%s%s", folder, name);
            if (strcmp(place, own) != 0 &&
                strstr(sc_text_str(&s->text).data,
                       sc_formatted(context, "%.*s", (int)strcspn(name, "./"), name)))
                status = add_unit(s, place, error);
        }
    }
    SC_VEC_FREE(context, &l.names);
    return status;
}

/* The folder that holds a file or folder, with its slash. */
static const char *above(scrim_context *context, const char *place)
{
    size_t size = *place ? strlen(place) - 1 : 0;
    while (size && place[size - 1] != '/')
        size--;
    return sc_formatted(context, "%.*s", (int)size, place);
}

/* The file itself, or the folder of the library that it is in. */
static const char *unit_of(scrim_context *context, const char *file, sc_str text)
{
    sc_str within = sc_modelica_within(text);
    const char *unit = sc_str_ends(sc_str_from(file), SC_STR("/package.mo")) ? above(context, file) : file;
    for (size_t i = 0; i < within.size; i++)
        if (i == 0 || within.data[i] == '.')
            unit = above(context, unit);
    return unit;
}

static scrim_status add_part(sc_model_sources *s, const char *file, scrim_error *error)
{
    scrim_context *context = s->text.context;
    sc_text text;
    sc_text_init(&text, context);
    scrim_status status = sc_append_file(&text, file, error);
    sc_str all = sc_text_str(&text);
    const char *unit = unit_of(
        context, file, sc_str_starts(all, SC_STR("\xEF\xBB\xBF")) ? sc_str_slice(all, 3, all.size) : all);
    sc_text_release(&text);
    SC_TRY(status);
    if (unit != file && !sc_os_is_file(sc_formatted(context, "%spackage.mo", unit)))
        return sc_fail(error, SCRIM_ERROR_NOT_FOUND, "%s is within a library, but there is no %spackage.mo",
                       file, unit);
    SC_TRY(add_unit(s, unit, error));
    return add_neighbours(s, above(context, unit), unit, error);
}

scrim_status sc_model_sources_gather(const sc_program *program, sc_model_sources *sources, scrim_error *error)
{
    scrim_context *context = program->context;
    const char *file = sc_token_text(context, program->file);
    sc_text_init(&sources->text, context);
    sources->loads_own_text = !sc_os_is_file(file); /* it is generated, in the stage or in a package */
    if (!sources->loads_own_text)
        return add_part(sources, file, error);
    sc_text_add(&sources->text, program->source);
    for (size_t i = 0; i < program->part_count; i++)
        SC_TRY(add_part(sources, sc_token_text(context, program->parts[i]), error));
    return SCRIM_OK;
}

void sc_model_sources_release(sc_model_sources *sources)
{
    SC_VEC_FREE(sources->text.context, &sources->files);
    sc_text_release(&sources->text);
}
