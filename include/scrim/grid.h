/**
 * The PBR materials of Second Life and OpenSimulator: assets, overrides and extra parameters, and what they
 * add up to on each face of an object. Link `scrim::grid`; docs/grid.md is the guide.
 *
 * The plain structs mirror what goes over the wire, and are filled only on success.
 */
#ifndef SCRIM_GRID_H
#define SCRIM_GRID_H

#include "scrim/llsd.h"

#ifdef __cplusplus
extern "C" {
#endif

/** Faces are numbered below this. */
#define SCRIM_GRID_FACES 45

typedef enum scrim_grid_asset_kind {
    SCRIM_GRID_ASSET_MATERIAL,
    SCRIM_GRID_ASSET_TEXTURE,
    SCRIM_GRID_ASSET_MESH
} scrim_grid_asset_kind;

/* Materials */

typedef enum scrim_grid_slot {
    SCRIM_GRID_SLOT_BASE_COLOR,
    SCRIM_GRID_SLOT_NORMAL,
    SCRIM_GRID_SLOT_ORM, /**< Occlusion, roughness and metallic, in red, green and blue. */
    SCRIM_GRID_SLOT_EMISSIVE
} scrim_grid_slot;

#define SCRIM_GRID_SLOTS 4

typedef enum scrim_grid_alpha_mode {
    SCRIM_GRID_ALPHA_OPAQUE,
    SCRIM_GRID_ALPHA_BLEND,
    SCRIM_GRID_ALPHA_MASK
} scrim_grid_alpha_mode;

/** As KHR_texture_transform has it: from the top left, in radians. */
typedef struct scrim_grid_transform {
    float offset[2], scale[2], rotation;
} scrim_grid_transform;

/** The same mapping as the inputs of UsdTransform2d: from the bottom left, in degrees. */
typedef struct scrim_grid_usd_transform {
    float translation[2], scale[2], rotation;
} scrim_grid_usd_transform;

SCRIM_API scrim_grid_usd_transform scrim_grid_transform_to_usd(scrim_grid_transform transform);
SCRIM_API scrim_grid_transform scrim_grid_transform_from_usd(scrim_grid_usd_transform transform);

typedef struct scrim_grid_material {
    scrim_uuid textures[SCRIM_GRID_SLOTS]; /**< Zero for none. */
    scrim_grid_transform transforms[SCRIM_GRID_SLOTS];
    float base_color[4], emissive[3]; /**< Linear. */
    float metallic, roughness, alpha_cutoff;
    scrim_grid_alpha_mode alpha_mode;
    bool double_sided;
    uint32_t reserved[16]; /**< Zeros: room for what grids add to a material. */
} scrim_grid_material;

/** glTF's defaults. Start from it, as they are not zero. */
SCRIM_API scrim_grid_material scrim_grid_material_default(void);

/** Reads an asset of version 1.0 or 1.1, in any LLSD encoding. */
SCRIM_API SCRIM_NODISCARD scrim_status scrim_grid_material_read(scrim_context *context, scrim_bytes asset,
                                                                scrim_grid_material *material,
                                                                scrim_error *error);

/** Writes an asset of version 1.1, as the viewer does. Every number must be finite. */
SCRIM_API SCRIM_NODISCARD scrim_status scrim_grid_material_write(scrim_context *context,
                                                                 const scrim_grid_material *material,
                                                                 scrim_writer writer, scrim_error *error);

/* Overrides */

typedef enum scrim_grid_field {
    SCRIM_GRID_FIELD_BASE_COLOR = 1,
    SCRIM_GRID_FIELD_EMISSIVE = 2,
    SCRIM_GRID_FIELD_METALLIC = 4,
    SCRIM_GRID_FIELD_ROUGHNESS = 8,
    SCRIM_GRID_FIELD_ALPHA_CUTOFF = 16,
    SCRIM_GRID_FIELD_ALPHA_MODE = 32,
    SCRIM_GRID_FIELD_DOUBLE_SIDED = 64
} scrim_grid_field;

/**
 * A patch on a face's material; start `values` from the default. Textures and transforms have no field bit.
 * A zero texture keeps the base's, and one of all 0xFF removes it. An offset, scale or rotation applies
 * unless it is the default.
 */
typedef struct scrim_grid_override {
    uint32_t fields; /**< The scrim_grid_field bits of the values that apply. */
    scrim_grid_material values;
} scrim_grid_override;

/** `base` is the asset, never the result of an earlier merge. */
SCRIM_API scrim_grid_material scrim_grid_material_merge(const scrim_grid_material *base,
                                                        const scrim_grid_override *patch);

/** The glTF text of an override, as ModifyMaterialParams takes it. No text is an empty patch. */
SCRIM_API SCRIM_NODISCARD scrim_status scrim_grid_override_read_gltf(scrim_context *context, scrim_bytes text,
                                                                     scrim_grid_override *patch,
                                                                     scrim_error *error);
SCRIM_API SCRIM_NODISCARD scrim_status scrim_grid_override_write_gltf(scrim_context *context,
                                                                      const scrim_grid_override *patch,
                                                                      scrim_writer writer,
                                                                      scrim_error *error);

/** One message, which replaces all the overrides of one object. */
typedef struct scrim_grid_overrides {
    uint32_t local_id;
    scrim_uuid object_id;        /**< Only in the event form. */
    uint32_t region_x, region_y; /**< In metres; only in the event form. */
    uint64_t listed;             /**< Bit N says that `faces[N]` is in use. */
    scrim_grid_override faces[SCRIM_GRID_FACES];
} scrim_grid_overrides;

/**
 * Reads the payload of a GenericStreamingMessage (the compact form), or what scrim_grid_event_message()
 * finds. SCRIM_ERROR_NOT_FOUND means sound LLSD that lists no faces, which a viewer ignores.
 */
SCRIM_API SCRIM_NODISCARD scrim_status scrim_grid_overrides_read(scrim_context *context, scrim_bytes message,
                                                                 scrim_grid_overrides *overrides,
                                                                 scrim_error *error);

/** Fails past the 7 KiB that a message holds. */
SCRIM_API SCRIM_NODISCARD scrim_status scrim_grid_overrides_write_compact(
    scrim_context *context, const scrim_grid_overrides *overrides, scrim_writer writer, scrim_error *error);

/** Writes a whole EventQueueGet reply, in XML, with one event for `count` objects. */
SCRIM_API SCRIM_NODISCARD scrim_status scrim_grid_overrides_write_event(scrim_context *context,
                                                                        const scrim_grid_overrides *overrides,
                                                                        size_t count, int32_t reply_id,
                                                                        scrim_writer writer,
                                                                        scrim_error *error);

/**
 * The message for each object in one of a reply's `events`; its bytes are the `text` and `count` of the
 * result. NULL past the last, and for other kinds of event.
 */
SCRIM_API const scrim_llsd *scrim_grid_event_message(const scrim_llsd *event, size_t index);

/* Extra parameters */

typedef enum scrim_grid_probe_flag {
    SCRIM_GRID_PROBE_BOX = 1,
    SCRIM_GRID_PROBE_DYNAMIC = 2,
    SCRIM_GRID_PROBE_MIRROR = 4
} scrim_grid_probe_flag;

typedef struct scrim_grid_probe {
    float ambiance;      /**< From 0 to 100. */
    float clip_distance; /**< From 0 to 1024. */
    uint8_t flags;
} scrim_grid_probe;

typedef struct scrim_grid_record {
    uint16_t type;
    scrim_bytes bytes;
} scrim_grid_record;

/** The ExtraParams of an ObjectUpdate. */
typedef struct scrim_grid_extra {
    scrim_uuid materials[SCRIM_GRID_FACES]; /**< Record 0x80. Zero for a face that is not PBR. */
    bool has_probe;
    scrim_grid_probe probe; /**< Record 0x90. */
    uint8_t record_count;
    scrim_grid_record records[UINT8_MAX]; /**< All of them, in order. */
} scrim_grid_extra;

/** The records borrow `block`. `consumed`, which may be NULL, hears where the block ends. */
SCRIM_API SCRIM_NODISCARD scrim_status scrim_grid_extra_read(scrim_bytes block, scrim_grid_extra *extra,
                                                             size_t *consumed, scrim_error *error);

/**
 * Writes the other records as they are, then 0x90 from `probe` and 0x80 from `materials`. Fails past the 255
 * bytes that a block holds, which is room for 14 materials.
 */
SCRIM_API SCRIM_NODISCARD scrim_status scrim_grid_extra_write(const scrim_grid_extra *extra,
                                                              scrim_writer writer, scrim_error *error);

/* What each face shows. Parameters, assets and overrides may arrive in any order. A library and its objects
 * may be read from many threads while none changes them, and a change that fails changes nothing. */

/** Material assets by UUID, shared by the objects that are made from it, which it must outlive. */
typedef struct scrim_grid_library scrim_grid_library;
typedef struct scrim_grid_object scrim_grid_object;

/** These return NULL when memory runs out. */
SCRIM_API SCRIM_NODISCARD scrim_grid_library *scrim_grid_library_create(scrim_context *context);
SCRIM_API SCRIM_NODISCARD scrim_grid_object *scrim_grid_object_create(scrim_grid_library *library);

/** These accept NULL. */
SCRIM_API void scrim_grid_library_release(scrim_grid_library *library);
SCRIM_API void scrim_grid_object_release(scrim_grid_object *object);

/** Adds or replaces an asset. */
SCRIM_API SCRIM_NODISCARD scrim_status scrim_grid_library_set(scrim_grid_library *library, scrim_uuid id,
                                                              const scrim_grid_material *material,
                                                              scrim_error *error);

/** Each replaces all that the last call gave. */
SCRIM_API SCRIM_NODISCARD scrim_status scrim_grid_object_set_extra(scrim_grid_object *object,
                                                                   const scrim_grid_extra *extra,
                                                                   scrim_error *error);
SCRIM_API SCRIM_NODISCARD scrim_status scrim_grid_object_set_overrides(scrim_grid_object *object,
                                                                       const scrim_grid_overrides *overrides,
                                                                       scrim_error *error);

typedef enum scrim_grid_face_state {
    SCRIM_GRID_FACE_CLASSIC, /**< It names no material, so any override lies idle. */
    SCRIM_GRID_FACE_WAITING, /**< The library lacks its asset. */
    SCRIM_GRID_FACE_READY
} scrim_grid_face_state;

/** Sets `*id` to the face's asset and, if it is ready, `*material` to the merged result. Both may be NULL. */
SCRIM_API scrim_grid_face_state scrim_grid_object_face(const scrim_grid_object *object, uint32_t face,
                                                       scrim_uuid *id, scrim_grid_material *material);

#ifdef __cplusplus
}
#endif

#endif
