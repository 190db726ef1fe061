/* The table of remote methods. Checking a call and listing the catalogue both follow it, so a method's body
 * can trust its parameters. A front end needs only this and dispatch.h. */
#ifndef EDIT_METHOD_H
#define EDIT_METHOD_H

#include "base/arena.h"
#include "base/error.h"
#include "service.h"

struct sc_prim;

typedef enum edit_type {
    EDIT_STRING,
    EDIT_COUNT, /* a whole number from 0 */
    EDIT_NUMBER,
    EDIT_BOOL,
    EDIT_CHOICE,
    EDIT_DOCUMENT, /* an id, which sets the call's `document` */
    EDIT_OPS       /* sets the ops of the call's `batch` */
} edit_type;

typedef struct edit_parameter {
    const char *name; /* NULL past the last */
    edit_type type;
    bool required;
    const char *summary;
    const char *const *choices; /* ending in NULL */
} edit_parameter;

#define EDIT_NEEDS(name, type, summary)        \
    {                                          \
        name, EDIT_##type, true, summary, NULL \
    }
#define EDIT_TAKES(name, type, summary)         \
    {                                           \
        name, EDIT_##type, false, summary, NULL \
    }
#define EDIT_DOC EDIT_NEEDS("doc", DOCUMENT, "The document's id.")
#define EDIT_PAGE                                                           \
    EDIT_TAKES("offset", COUNT, "Leave out this many items at the start."), \
        EDIT_TAKES("limit", COUNT, "Give at most this many.")

typedef struct edit_call {
    edit_client *client;
    edit_service *service;
    const struct edit_method *method;
    void *state; /* of its group */
    const sc_json_value *parameters;
    scrim_document *document;
    scrim_batch batch;
    sc_arena arena; /* lasts for the call */
    sc_json result; /* an open object; what a failed call wrote is dropped */
    scrim_error error;
} edit_call;

typedef struct edit_method {
    const char *name; /* NULL past the last of a group */
    scrim_status (*run)(edit_call *call);
    bool read_only;
    const char *summary;
    const char *result; /* its members, in words */
    edit_parameter parameters[8];
} edit_method;

#define EDIT_READS true
#define EDIT_WRITES false

/* The groups, one to a file. service.c lists them. */
extern const edit_method edit_catalogue_methods[], edit_document_methods[], edit_change_methods[],
    edit_twin_methods[], edit_prim_methods[], edit_world_methods[], edit_entity_methods[],
    edit_stage_methods[], edit_patch_methods[], edit_dome_methods[];

/* SCRIM_ERROR_ARGUMENT unless the parameters are those that the method takes. */
SCRIM_NODISCARD scrim_status edit_check_parameters(edit_call *call);

/* A parameter's value. If it was left out: NULL, false, the fallback, or -1 for a choice's position. */
bool edit_has(const edit_call *call, const char *name);
const char *edit_string(const edit_call *call, const char *name);
bool edit_bool(const edit_call *call, const char *name);
uint64_t edit_count(const edit_call *call, const char *name, uint64_t fallback);
double edit_number(const edit_call *call, const char *name, double fallback);
int edit_choice(const edit_call *call, const char *name);

/* Whether the item at that position is one that `offset` and `limit` ask for. */
bool edit_in_page(const edit_call *call, uint64_t position);

/* Each adds a member to the open object. A NULL string is null. */
void edit_put_string(sc_json *json, const char *key, const char *text);
void edit_put_count(sc_json *json, const char *key, uint64_t count);
void edit_put_number(sc_json *json, const char *key, double number);
void edit_put_bool(sc_json *json, const char *key, bool value);
void edit_put_numbers(sc_json *json, const char *key, const double *numbers, size_t count);
void edit_put_strings(sc_json *json, const char *key, const char *const *strings, size_t count);

/* Adds an object to the open array. */
void edit_write_diagnostic(sc_json *json, const scrim_diagnostic *diagnostic);

/* What methods of several groups share. */
void edit_put_generation(edit_call *call);
void edit_put_warnings(edit_call *call); /* about the accepted `batch`, if it has any */
scrim_status edit_find_prim(edit_call *call, scrim_prim *prim); /* at `path`; it puts the generation too */
scrim_status edit_find_projection(edit_call *call, scrim_projection **projection);
bool edit_is_dome(const scrim_context *context, const struct sc_prim *prim);
#define EDIT_PREVIEW EDIT_TAKES("preview", COUNT, "A preview's id, instead of the mount.")

#endif
