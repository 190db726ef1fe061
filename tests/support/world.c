#include "support/world.h"

#include <stdio.h>
#include <stdlib.h>

static void hear(test_world *t, const char *sign, const scrim_entity *entity, const char *rest)
{
    size_t used = strlen(t->heard);
    snprintf(t->heard + used, sizeof t->heard - used, "%s%s%s%s", used ? " " : "", sign,
             entity ? scrim_prim_path(entity->prim) : "", rest);
}

static uint64_t spawn(void *user, const scrim_entity *entity)
{
    test_world *t = user;
    assert_true(!entity->parent || entity->parent->host == ~entity->parent->id);
    t->alive++;
    hear(t, "+", entity, "");
    return ~entity->id;
}

static void change(void *user, const scrim_entity *entity, uint32_t components)
{
    char letters[8] = ":", *end = letters + 1;
    assert_true(entity->host == ~entity->id);
    for (unsigned bit = 0; bit < 6; bit++)
        if (components >> bit & 1)
            *end++ = "tmlLcp"[bit];
    hear(user, "~", entity, letters);
}

static void despawn(void *user, const scrim_entity *entity)
{
    test_world *t = user;
    assert_true(entity->host == ~entity->id);
    assert_null(entity->first_child);
    t->alive--;
    hear(t, "-", entity, "");
}

static void release(void *user, uint64_t id)
{
    assert_true(id > 0);
    hear(user, "x", NULL, "");
}

scrim_status test_world_try(test_world *t, scrim_context *context, const char *const *layers)
{
    *t = (test_world){.context = context};
    size_t count = 0;
    for (; layers[2 * count]; count++) {
        const char *body = layers[2 * count + 1];
        char *text;
        int size = asprintf(&text, "#usda 1.0\n%s%s", *body == '(' ? "" : "(metersPerUnit = 1)\n", body);
        t->files[count] = (scrim_file){layers[2 * count], {text, (size_t)size}};
    }
    scrim_asset_options assets = SCRIM_ASSET_OPTIONS(.files = t->files, .file_count = count);
    scrim_world_sink sink = SCRIM_WORLD_SINK(t, spawn, change, despawn, release);
    SC_TRY(scrim_registry_create(context, &SCRIM_REGISTRY_OPTIONS(.assets = &assets), &t->registry, NULL));
    SC_TRY(scrim_document_open(t->registry, layers[0], 0, &t->document, NULL));
    SC_TRY(scrim_world_create(context, &sink, &t->world, NULL));
    SC_TRY(scrim_world_project(t->world, t->document, NULL, &t->mount, NULL));
    t->info = scrim_projection_describe(t->mount);
    return SCRIM_OK;
}

void test_world_open(test_world *t, scrim_context *context, const char *const *layers)
{
    assert_int_equal(test_world_try(t, context, layers), SCRIM_OK);
    test_world_update(t);
}

void test_world_close(test_world *t)
{
    scrim_world_release(t->world);
    assert_int_equal(t->alive, 0);
    scrim_registry_release(t->registry);
    for (size_t i = 0; i < SC_COUNT(t->files); i++)
        free((void *)t->files[i].bytes.data);
}

void test_world_apply(test_world *t, scrim_op op)
{
    scrim_error error;
    if (scrim_document_apply(t->document, &SCRIM_BATCH(SCRIM_LAYER_ROOT, &op, 1), &error) != SCRIM_OK)
        fail_msg("%s", error.message);
}

const char *test_world_update(test_world *t)
{
    *t->heard = 0;
    assert_true(scrim_world_update(t->world, 0));
    return t->heard;
}

const scrim_entity *test_entity(const test_world *t, const char *path)
{
    const scrim_entity *entity = scrim_projection_find(t->mount, path);
    if (!entity) {
        fail_msg("no entity at %s", path);
        abort();
    }
    return entity;
}

static bool same_bytes(const void *a, const void *b, size_t size)
{
    return a && b ? memcmp(a, b, size) == 0 : a == b;
}

static bool same_mesh(const scrim_world_mesh *a, const scrim_world_mesh *b)
{
    size_t size = a->vertex_count * sizeof(float);
    return a->vertex_count == b->vertex_count && a->index_count == b->index_count &&
           a->subset_count == b->subset_count && a->left_handed == b->left_handed &&
           same_bytes(a->positions, b->positions, 3 * size) && same_bytes(a->normals, b->normals, 3 * size) &&
           same_bytes(a->uvs, b->uvs, 2 * size) && same_bytes(a->colors, b->colors, 4 * size) &&
           same_bytes(a->indices, b->indices, a->index_count * sizeof(uint32_t));
}

static bool same_material(const scrim_world_material *a, const scrim_world_material *b)
{
    const scrim_world_input *const *in[] = {&a->base, &b->base};
    for (size_t slot = 0; slot < 7; slot++)
        if (!same_bytes(in[0][slot]->value, in[1][slot]->value, sizeof(float[3])) ||
            !in[0][slot]->image != !in[1][slot]->image)
            return false;
    return a->cutoff == b->cutoff;
}

static bool same_drawings(const scrim_world_drawing *a, const scrim_world_drawing *b)
{
    for (; a && b; a = a->next, b = b->next) {
        if (!same_mesh(a->mesh, b->mesh) || a->double_sided != b->double_sided ||
            a->instance_count != b->instance_count ||
            !same_bytes(a->instances, b->instances, a->instance_count * sizeof(float[16])))
            return false;
        for (uint32_t i = 0; i < a->mesh->subset_count; i++)
            if (!same_material(a->materials[i], b->materials[i]))
                return false;
    }
    return a == b;
}

static void compare(const scrim_projection *projection, const scrim_entity *fresh)
{
    const char *path = scrim_prim_path(fresh->prim);
    const scrim_entity *live = scrim_projection_find(projection, fresh->parent ? path : "/");
    const char *fault = !live                                                                ? "existence"
                        : live->components != fresh->components                              ? "components"
                        : live->visible != fresh->visible || live->resets != fresh->resets   ? "flags"
                        : !same_bytes(live->transform, fresh->transform, sizeof(double[16])) ? "transform"
                        : !same_drawings(live->drawing, fresh->drawing)                      ? "drawings"
                        : !same_bytes(live->light, fresh->light, sizeof *live->light)        ? "light"
                        : !same_bytes(live->camera, fresh->camera, sizeof *live->camera)     ? "camera"
                        : fresh->parent && live->parent->prim.id != fresh->parent->prim.id   ? "parent"
                                                                                             : NULL;
    if (fault)
        fail_msg("%s differs from a fresh projection in its %s", path, fault);
    for (const scrim_entity *child = fresh->first_child; child; child = child->next_sibling)
        compare(projection, child);
}

void test_world_assert_fresh(scrim_context *context, const scrim_projection *projection)
{
    const scrim_projection_info *live = scrim_projection_describe(projection);
    scrim_world *world;
    scrim_projection *other;
    assert_int_equal(scrim_world_create(context, NULL, &world, NULL), SCRIM_OK);
    assert_int_equal(scrim_world_project(world, live->document, NULL, &other, NULL), SCRIM_OK);
    scrim_projection_set_time(other, live->time);
    assert_true(scrim_world_update(world, 0));
    const scrim_projection_info *fresh = scrim_projection_describe(other);
    assert_int_equal(live->state, fresh->state);
    if (fresh->root)
        compare(projection, fresh->root);
    assert_int_equal(live->entity_count, fresh->entity_count);
    scrim_world_release(world);
}
