/* Writes the records of a patch, whose layout docs/stage.md gives. Failures are the text's to remember. */
#ifndef SC_PATCH_RECORDS_H
#define SC_PATCH_RECORDS_H

#include "base/json.h"
#include "scrim/world.h"

enum { SC_FEED_MAGIC = 'S' | 'C' << 8 | 'P' << 16 | 'T' << 24, SC_FEED_VERSION = 1 };
enum { SC_FEED_SNAPSHOT = 1, SC_FEED_MORE = 2 };

typedef struct sc_feed_header {
    uint32_t magic;
    uint16_t version, flags;
    uint32_t preview, sequence;
    double generation, time;
} sc_feed_header;

/* Each starts with its kind and the size of the rest, which is a multiple of 4. */
typedef enum sc_feed_record {
    SC_FEED_REMOVE = 1,
    SC_FEED_RELEASE,
    SC_FEED_IMAGE,
    SC_FEED_MESH,
    SC_FEED_MATERIAL,
    SC_FEED_ENTITY, /* those below belong to the last of these */
    SC_FEED_TRANSFORM,
    SC_FEED_DRAWINGS,
    SC_FEED_LOOKS,
    SC_FEED_POSES,
    SC_FEED_LIGHT,
    SC_FEED_CAMERA
} sc_feed_record;

void sc_feed_put_removal(sc_text *out, const char *path);
void sc_feed_put_release(sc_text *out, uint64_t id);
void sc_feed_put_image(sc_text *out, const scrim_world_image *image);
void sc_feed_put_mesh(sc_text *out, const scrim_world_mesh *mesh);
void sc_feed_put_material(sc_text *out, const scrim_world_material *material);

/* The entity, and a record for each of those scrim_component bits. */
void sc_feed_put_entity(sc_text *out, const scrim_entity *entity, uint32_t components);

/* describe.c: what travels as JSON. */
enum { SC_MATERIAL_INPUT_COUNT = 7 };
const scrim_world_input *sc_world_material_input(const scrim_world_material *material, size_t index);
void sc_world_material_write(sc_json *json, const scrim_world_material *material);
void sc_world_light_write(sc_json *json, const scrim_world_light *light);
void sc_world_camera_write(sc_json *json, const scrim_world_camera *camera);

#endif
