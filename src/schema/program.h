/* LunCoSim's schemas for ports, programs and networks of them, as they are authored. */
#ifndef SC_SCHEMA_PROGRAM_H
#define SC_SCHEMA_PROGRAM_H

#include "schema/record.h"

/* These are not standard schemas, so their names are looked up as text. Each read gives 0 or `otherwise` for
 * a name that no layer has. */
sc_token sc_named(const sc_reader *reader, const char *name);
bool sc_has_api(const sc_reader *reader, const sc_prim *prim, const char *schema);
double sc_read_named_number(const sc_reader *reader, const sc_prim *prim, const char *name, double otherwise);
sc_str sc_read_named_text(const sc_reader *reader, const sc_prim *prim, const char *name);

static inline bool sc_name_starts(const sc_reader *reader, sc_token name, const char *prefix)
{
    return sc_str_starts(sc_token_str(reader->stage->context, name), sc_str_from(prefix));
}

/* What follows "inputs:", "outputs:" or "connectors:" in a property's path. */
sc_str sc_port_name(const scrim_context *context, sc_path port);

/* Whether the prim has that port without declaring it. */
bool sc_has_builtin_port(const sc_reader *reader, const sc_prim *prim, sc_path port);

/* Its connections shade, and are not wires. */
bool sc_is_shading_prim(const sc_reader *reader, const sc_prim *prim);

typedef enum sc_program_form { SC_PROGRAM_ASSET, SC_PROGRAM_CODE, SC_PROGRAM_ID } sc_program_form;

typedef struct sc_program_source {
    sc_program_form form;
    sc_str text;     /* the asset path, the code or the id; may be empty */
    sc_token anchor; /* of the asset path */
    sc_str language; /* an extension in lower case, without its dot */
    sc_token class_name;
} sc_program_source;

static inline bool sc_is_program(const sc_reader *reader, const sc_prim *prim)
{
    return sc_has_api(reader, prim, "LunCoProgramAPI");
}

sc_program_source sc_program_source_read(const sc_reader *reader, const sc_prim *prim);

static inline bool sc_is_modelica_asset(const sc_program_source *source)
{
    return source->form == SC_PROGRAM_ASSET && sc_str_equal(source->language, SC_STR("mo"));
}

/* The first spelling on the prim that is no longer read, or NULL. */
const char *sc_retired_spelling(const sc_reader *reader, const sc_prim *prim);

bool sc_is_network_root(const sc_reader *reader, const sc_prim *prim);

/* Of `programs`, those that a root's collection holds, in the reader's arena. False if it cannot be expanded,
 * and
 * `*missing` is then any prim that it names in vain. */
bool sc_network_members(const sc_reader *reader, sc_prim_at root, sc_targets programs, sc_targets *members,
                        sc_path *missing);

/* The force actuators that a root's collection names. A network of those shares out a torque, and is no
 * model. */
sc_targets sc_network_actuators(const sc_reader *reader, sc_prim_at root);

bool sc_targets_hold(sc_targets list, sc_path path);

#endif
