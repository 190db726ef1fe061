/* Keeps a document's entities in the host's own store, and edits it while they follow: own_entities FILE */
#include <stdio.h>
#include <stdlib.h>

#include <scrim/scrim.h>

/* The host's entities: rows in a table. An engine would make its own nodes and GPU buffers here. */
typedef struct row {
    double position[3];
    uint64_t mesh; /* 0 for none */
} row;

typedef struct table {
    row *rows;
    size_t count, capacity;
} table;

static void copy(void *user, const scrim_entity *entity, uint64_t host)
{
    const double *m = entity->transform;
    ((table *)user)->rows[host] =
        (row){{m[12], m[13], m[14]}, entity->drawing ? entity->drawing->mesh->id : 0};
}

static uint64_t spawn(void *user, const scrim_entity *entity)
{
    table *t = user;
    if (t->count == t->capacity) {
        row *rows = realloc(t->rows, (t->capacity = 2 * t->capacity + 64) * sizeof *rows);
        if (!rows)
            abort();
        t->rows = rows;
    }
    copy(t, entity, t->count);
    return t->count++;
}

static void change(void *user, const scrim_entity *entity, uint32_t components)
{
    copy(user, entity, entity->host);
    const double *at = ((table *)user)->rows[entity->host].position;
    if (components & SCRIM_COMPONENT_TRANSFORM)
        printf("%s moved to (%g, %g, %g)\n", scrim_prim_path(entity->prim), at[0], at[1], at[2]);
}

/* A real loop would draw between updates. */
static void run_frames(scrim_world *world)
{
    while (!scrim_world_update(world, 500))
        ;
}

static bool edit(scrim_world *world, scrim_document *document, scrim_error *error)
{
    const scrim_op ops[] = {
        SCRIM_OP(.kind = SCRIM_OP_ADD_PRIM, .path = "/", .name = "Ball", .type_name = "Sphere"),
        SCRIM_OP(.kind = SCRIM_OP_SET_TRANSLATE, .path = "/Ball", .vector = {0, 2, 0})};
    for (size_t i = 0; i < 2; i++) {
        if (scrim_document_apply(
                document, &SCRIM_BATCH(.layer = SCRIM_LAYER_RUNTIME, .ops = &ops[i], .op_count = 1), error))
            return false;
        run_frames(world);
    }
    return true;
}

int main(int argc, char **argv)
{
    scrim_context *context = scrim_context_create(NULL);
    scrim_registry *registry = NULL;
    scrim_document *document;
    scrim_world *world = NULL;
    scrim_projection *mount;
    table entities = {0};
    scrim_error error = {.message = "usage: own_entities FILE"};
    scrim_world_sink sink = SCRIM_WORLD_SINK(.user = &entities, .spawn = spawn, .change = change);
    const char *failure = error.message;
    if (argc == 2 && !scrim_registry_create(context, NULL, &registry, &error) &&
        !scrim_document_open(registry, argv[1], 0, &document, &error) &&
        !scrim_world_create(context, &sink, &world, &error) &&
        !scrim_world_project(world, document, NULL, &mount, &error)) {
        run_frames(world);
        printf("%zu entities\n", entities.count);
        if (edit(world, document, &error))
            failure = scrim_projection_describe(mount)->failure;
    }
    if (failure)
        fprintf(stderr, "%s\n", failure);
    scrim_world_release(world);
    scrim_registry_release(registry);
    scrim_context_release(context);
    free(entities.rows);
    return failure != NULL;
}
