#include "patch/feed.h"

#include <math.h>

#include "patch/records.h"

/* Beside the components: the reader has never heard of the entity. */
enum { UNHEARD = 1 << 30 };

void sc_feed_reset(sc_feed *feed)
{
    SC_VEC_FREE(feed->context, &feed->queue);
    SC_VEC_FREE(feed->context, &feed->removed);
    SC_VEC_FREE(feed->context, &feed->released);
    sc_map_release(feed->context, &feed->queued);
    sc_map_release(feed->context, &feed->sent);
    feed->queue_head = 0;
    feed->current = false;
}

static bool follows(const sc_feed *feed, const scrim_projection *projection)
{
    const scrim_projection_info *info = scrim_projection_describe(projection);
    return feed->preview == (info->preview ? info->id : 0);
}

/* Drops the ids of entities that have gone, so that a reader who never comes back costs no more than the
 * world.
 */
static void compact(sc_feed *feed)
{
    size_t kept = 0;
    for (size_t i = feed->queue_head; i < feed->queue.count; i++)
        if (sc_map_find(&feed->queued, feed->queue.data[i]))
            feed->queue.data[kept++] = feed->queue.data[i];
    feed->queue.count = kept;
    feed->queue_head = 0;
}

/* When memory runs out, here and below, the reader starts afresh. */
void sc_feed_change(sc_feed *feed, const scrim_entity *entity, uint32_t components)
{
    if (!feed->current || !follows(feed, entity->projection))
        return;
    if (feed->queue.count > 2 * feed->queued.count)
        compact(feed);
    sc_map_value *noted = sc_map_insert(feed->context, &feed->queued, entity->id);
    if (noted && (noted->number || SC_PUSH(feed->context, &feed->queue, entity->id)))
        noted->number |= components;
    else
        sc_feed_reset(feed);
}

void sc_feed_spawn(sc_feed *feed, const scrim_entity *entity)
{
    sc_feed_change(feed, entity, entity->components | UNHEARD);
}

void sc_feed_despawn(sc_feed *feed, const scrim_entity *entity)
{
    if (!feed->current || !follows(feed, entity->projection))
        return;
    const sc_map_value *noted = sc_map_find(&feed->queued, entity->id);
    bool heard = !noted || !(noted->number & UNHEARD);
    sc_map_remove(&feed->queued, entity->id);
    if (heard && !SC_PUSH(feed->context, &feed->removed, scrim_prim_path(entity->prim)))
        sc_feed_reset(feed);
}

void sc_feed_release(sc_feed *feed, uint64_t id)
{
    if (!sc_map_find(&feed->sent, id))
        return;
    sc_map_remove(&feed->sent, id);
    if (!SC_PUSH(feed->context, &feed->released, id))
        sc_feed_reset(feed);
}

bool sc_feed_has_news(const sc_feed *feed)
{
    return !feed->current || feed->continues || feed->queued.count || feed->removed.count ||
           feed->released.count;
}

/* NULL if nothing is mounted, or the preview has closed. */
static const scrim_projection_info *projection_of(const sc_feed *feed)
{
    const scrim_projection *projection;
    for (size_t i = 0; (projection = scrim_world_projection(feed->world, i)); i++)
        if (follows(feed, projection))
            return scrim_projection_describe(projection);
    return NULL;
}

/* The nesting limit bounds the recursion. */
static void queue_tree(sc_feed *feed, const scrim_entity *first)
{
    for (const scrim_entity *entity = first; entity; entity = entity->next_sibling) {
        sc_feed_spawn(feed, entity);
        queue_tree(feed, entity->first_child);
    }
}

/* Whether the reader lacks it, which it then no longer does. */
static bool is_new(sc_feed *feed, uint64_t id, sc_text *out)
{
    sc_map_value *sent = sc_map_insert(feed->context, &feed->sent, id);
    if (!sent)
        out->status = SCRIM_ERROR_MEMORY;
    if (!sent || sent->number)
        return false;
    sent->number = 1;
    return true;
}

static void put_material(sc_feed *feed, const scrim_world_material *material, sc_text *out)
{
    if (!is_new(feed, material->id, out))
        return;
    for (size_t i = 0; i < SC_MATERIAL_INPUT_COUNT; i++) {
        const scrim_world_image *image = sc_world_material_input(material, i)->image;
        if (image && is_new(feed, image->id, out))
            sc_feed_put_image(out, image);
    }
    sc_feed_put_material(out, material);
}

static void put_resources(sc_feed *feed, const scrim_entity *entity, sc_text *out)
{
    for (const scrim_world_drawing *drawing = entity->drawing; drawing; drawing = drawing->next) {
        if (is_new(feed, drawing->mesh->id, out))
            sc_feed_put_mesh(out, drawing->mesh);
        for (size_t i = 0; i < drawing->mesh->subset_count; i++)
            put_material(feed, drawing->materials[i], out);
    }
}

static void put_next_entity(sc_feed *feed, sc_text *out)
{
    uint64_t id = feed->queue.data[feed->queue_head++];
    const sc_map_value *noted = sc_map_find(&feed->queued, id);
    if (!noted)
        return;
    uint32_t components = (uint32_t)noted->number;
    const scrim_entity *entity = scrim_world_entity(feed->world, id);
    sc_map_remove(&feed->queued, id);
    if (components & (SCRIM_COMPONENT_MESH | SCRIM_COMPONENT_MATERIAL))
        put_resources(feed, entity, out);
    sc_feed_put_entity(out, entity, components);
}

static void put_body(sc_feed *feed, size_t end, sc_text *out)
{
    for (size_t i = 0; i < feed->removed.count; i++)
        sc_feed_put_removal(out, feed->removed.data[i]);
    feed->removed.count = 0;
    while (feed->queued.count && out->status == SCRIM_OK) {
        put_next_entity(feed, out);
        if (feed->queued.count && out->size >= end)
            return;
    }
    /* Only now has the reader heard of every entity that let go of them. */
    for (size_t i = 0; i < feed->released.count; i++)
        sc_feed_put_release(out, feed->released.data[i]);
    feed->released.count = feed->queue.count = feed->queue_head = 0;
}

scrim_status sc_feed_write(sc_feed *feed, size_t most_bytes, sc_text *out)
{
    const scrim_projection_info *info = projection_of(feed);
    sc_feed_header header = {.magic = SC_FEED_MAGIC,
                             .version = SC_FEED_VERSION,
                             .flags = feed->current ? 0 : SC_FEED_SNAPSHOT,
                             .preview = (uint32_t)feed->preview,
                             .sequence = feed->sequence,
                             .generation = info ? (double)info->generation : 0,
                             .time = info ? info->time : SCRIM_TIME_EARLIEST};
    if (!feed->current) {
        feed->current = true;
        queue_tree(feed, info ? info->root : NULL);
    }
    size_t start = out->size;
    sc_text_add(out, (sc_str){(const char *)&header, sizeof header});
    put_body(feed, start + SC_MIN(most_bytes, SIZE_MAX - start), out);
    if (!feed->current || out->status != SCRIM_OK) {
        sc_feed_reset(feed);
        return out->status != SCRIM_OK ? out->status : SCRIM_ERROR_MEMORY;
    }
    feed->continues = feed->queued.count;
    header.flags |= feed->continues ? SC_FEED_MORE : 0;
    memcpy(out->data + start, &header, sizeof header);
    feed->sequence++;
    return SCRIM_OK;
}
