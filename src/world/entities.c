/* The built-in store: entities in pages that never move, their tree, and the index by path. */
#include "world/world.h"

static sc_entity *in_slot(const sc_world *world, uint32_t slot)
{
    return &world->pages.data[slot / SC_ENTITIES_PER_PAGE][slot % SC_ENTITIES_PER_PAGE];
}

static sc_entity *take_slot(sc_world *world)
{
    sc_entity *entity = world->free;
    if (entity) {
        world->free = entity->previous_sibling;
        return entity;
    }
    if (world->slot_count == world->pages.count * SC_ENTITIES_PER_PAGE) {
        sc_entity *page = SC_RESERVE(world->context, &world->pages, 1)
                              ? sc_alloc(world->context, SC_ENTITIES_PER_PAGE * sizeof *page)
                              : NULL;
        if (!page)
            return NULL;
        world->pages.data[world->pages.count++] = page;
    }
    entity = in_slot(world, world->slot_count);
    *entity = (sc_entity){.slot = world->slot_count++};
    return entity;
}

sc_post *sc_post_of(sc_projection *p, sc_path path)
{
    if (path >= p->posts.count) {
        size_t extra = path + 1 - p->posts.count;
        if (!SC_RESERVE(p->world->context, &p->posts, extra))
            return NULL;
        memset(p->posts.data + p->posts.count, 0, extra * sizeof(sc_post));
        p->posts.count += extra;
    }
    return &p->posts.data[path];
}

sc_entity *sc_entity_at(const sc_projection *p, sc_path path)
{
    uint32_t slot = path < p->posts.count ? p->posts.data[path].entity : 0;
    return slot ? in_slot(p->world, slot - 1) : NULL;
}

sc_entity *sc_entity_by_id(const sc_world *world, uint64_t id)
{
    sc_entity *entity = id && (uint32_t)id < world->slot_count ? in_slot(world, (uint32_t)id) : NULL;
    return entity && entity->shown.id == id ? entity : NULL;
}

sc_entity *sc_entity_add(sc_projection *p, sc_entity *parent, sc_path path)
{
    sc_post *post = sc_post_of(p, path);
    sc_entity *entity = post ? take_slot(p->world) : NULL;
    if (!entity)
        return NULL;
    *entity = (sc_entity){.slot = entity->slot, .generation = entity->generation + 1};
    entity->shown = (scrim_entity){.id = sc_map_key(entity->generation, entity->slot),
                                   .projection = p,
                                   .prim = {p->stage, path},
                                   .preview = p->info.preview,
                                   .visible = true,
                                   .transform = {[0] = 1, [5] = 1, [10] = 1, [15] = 1}};
    if (parent) {
        sc_entity *next = (sc_entity *)parent->shown.first_child;
        entity->shown.parent = &parent->shown;
        entity->shown.next_sibling = parent->shown.first_child;
        parent->shown.first_child = &entity->shown;
        if (next)
            next->previous_sibling = entity;
    } else {
        p->info.root = &entity->shown;
    }
    post->entity = path ? entity->slot + 1 : 0;
    p->info.entity_count++;
    return entity;
}

static void unlink_entity(sc_entity *entity)
{
    sc_entity *parent = (sc_entity *)entity->shown.parent, *next = (sc_entity *)entity->shown.next_sibling;
    if (next)
        next->previous_sibling = entity->previous_sibling;
    if (entity->previous_sibling)
        entity->previous_sibling->shown.next_sibling = entity->shown.next_sibling;
    else if (parent)
        parent->shown.first_child = entity->shown.next_sibling;
    else
        entity->shown.projection->info.root = NULL;
}

/* The nesting limit bounds the recursion. */
void sc_entity_remove(sc_entity *entity)
{
    sc_projection *p = entity->shown.projection;
    sc_world *world = p->world;
    while (entity->shown.first_child)
        sc_entity_remove((sc_entity *)entity->shown.first_child);
    if (entity->spawned && world->sink.despawn)
        world->sink.despawn(world->sink.user, &entity->shown);
    unlink_entity(entity);
    sc_entity_set_drawings(entity, NULL);
    sc_entity_read_fixtures(entity, NULL, (sc_prim_at){0});
    sc_entity_set_animated(entity, false);
    sc_watches_untie(&p->watches, &entity->ties);
    p->posts.data[entity->shown.prim.id].entity = 0;
    p->info.entity_count--;
    entity->shown.id = 0;
    /* A slot is retired before its ids would outgrow the integers that JavaScript holds exactly. */
    if (entity->generation + 1 < 1 << 21) {
        entity->previous_sibling = world->free;
        world->free = entity;
    }
}

void sc_entity_set_animated(sc_entity *entity, bool animated)
{
    sc_projection *p = entity->shown.projection;
    if (animated && !entity->animated && SC_PUSH(p->world->context, &p->animated, entity)) {
        entity->animated = (uint32_t)p->animated.count;
    } else if (!animated && entity->animated) {
        sc_entity *last = p->animated.data[--p->animated.count];
        p->animated.data[entity->animated - 1] = last;
        last->animated = entity->animated;
        entity->animated = 0;
    }
}

void sc_entity_set_transform(sc_entity *entity, const sc_matrix *transform, bool resets)
{
    if (resets != entity->shown.resets || memcmp(entity->shown.transform, transform, sizeof *transform) != 0)
        entity->changed |= SCRIM_COMPONENT_TRANSFORM;
    memcpy(entity->shown.transform, transform, sizeof *transform);
    entity->shown.resets = resets;
}

void sc_entity_publish(sc_entity *entity)
{
    scrim_entity *shown = &entity->shown;
    const scrim_world_sink *sink = &shown->projection->world->sink;
    uint32_t components = SCRIM_COMPONENT_TRANSFORM;
    components |= shown->drawing ? SCRIM_COMPONENT_MESH | SCRIM_COMPONENT_MATERIAL : 0;
    components |= shown->light ? SCRIM_COMPONENT_LIGHT : 0;
    components |= shown->camera ? SCRIM_COMPONENT_CAMERA : 0;
    components |= entity->animated ? SCRIM_COMPONENT_ANIMATION : 0;
    uint32_t changed = entity->changed | (components ^ shown->components);
    shown->components = components;
    entity->changed = 0;
    if (!entity->spawned && sink->spawn)
        shown->host = sink->spawn(sink->user, shown);
    else if (entity->spawned && changed && sink->change)
        sink->change(sink->user, shown, changed);
    entity->spawned = true;
}
