/**
 * The world: documents' live stages as entities, in metres with Y up. docs/world.md is the manual.
 *
 * Edits queue work, and scrim_world_update() does it. Entities and their components change only there, and
 * when a projection or its document closes. A world belongs to the thread that its documents do.
 */
#ifndef SCRIM_WORLD_H
#define SCRIM_WORLD_H

#include "scrim/components.h"
#include "scrim/document.h"
#include "scrim/extract.h"
#include "scrim/prim.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct scrim_world scrim_world;
typedef struct scrim_projection scrim_projection; /**< One document's entities: the mount, or a preview. */

typedef enum scrim_component {
    SCRIM_COMPONENT_TRANSFORM = 1, /**< With `resets` and `visible`. Every entity has it. */
    SCRIM_COMPONENT_MESH = 2,      /**< The drawings, other than their materials and poses. */
    SCRIM_COMPONENT_MATERIAL = 4,  /**< The drawings' materials. */
    SCRIM_COMPONENT_LIGHT = 8,
    SCRIM_COMPONENT_CAMERA = 16,
    SCRIM_COMPONENT_ANIMATION = 32 /**< It follows the projection's time. As a change: a drawing's pose. */
} scrim_component;

/** A prim that is active, defined and not abstract. It stays at one address until it despawns. Later versions
 * append fields. */
typedef struct scrim_entity {
    uint64_t id;   /**< Never 0, and never used again. Edits keep it for as long as a prim is at the path. */
    uint64_t host; /**< What the sink's `spawn` returned. */
    scrim_projection *projection;
    scrim_prim prim; /**< It does not exist for a preview's own light. */
    const struct scrim_entity *parent, *first_child, *next_sibling; /**< Siblings are in no set order. */
    uint32_t components;                                            /**< scrim_component bits. */
    bool preview;         /**< It belongs to a preview, so it must have no effect but on the picture. */
    bool visible;         /**< If not, it has no drawing and no light. */
    bool resets;          /**< Its transform is from the world, whatever its parent. */
    double transform[16]; /**< To its parent's space, in rows; the translation is at 12 to 14. */
    const scrim_world_drawing *drawing; /**< The first of a list. These three may be NULL. */
    const scrim_world_light *light;
    const scrim_world_camera *camera;
} scrim_entity;

/** A host's own entity store. Any function may be NULL, and none may change the world or its documents. */
typedef struct scrim_world_sink {
    uint32_t struct_size;
    void *user;
    uint64_t (*spawn)(void *user, const scrim_entity *entity); /**< Parents come first, and complete. */
    void (*change)(void *user, const scrim_entity *entity, uint32_t components);
    void (*despawn)(void *user, const scrim_entity *entity); /**< Children go first. */
    void (*release)(void *user, uint64_t id); /**< No entity uses this mesh, material or image any more. */
} scrim_world_sink;

#define SCRIM_WORLD_SINK(...) SCRIM_SIZED_(scrim_world_sink, __VA_ARGS__)

/** `sink` is copied, and may be NULL: the entities can be read from the world too. */
SCRIM_API SCRIM_NODISCARD scrim_status scrim_world_create(scrim_context *context,
                                                          const scrim_world_sink *sink, scrim_world **world,
                                                          scrim_error *error);

/** Closes every projection. Accepts NULL. */
SCRIM_API void scrim_world_release(scrim_world *world);

typedef struct scrim_projection_options {
    uint32_t struct_size;
    bool preview;       /**< Otherwise it is the mount, and the one before it closes. */
    uint32_t purposes;  /**< The scrim_purpose bits that draw. The default is DEFAULT and RENDER. */
    const char *root;   /**< The prim to project, with all below it. The default is the whole stage. */
    uint32_t subdivide; /**< Levels of refinement for subdivision surfaces. The default draws their cages. */
} scrim_projection_options;

#define SCRIM_PROJECTION_OPTIONS(...) SCRIM_SIZED_(scrim_projection_options, __VA_ARGS__)

/** Queues a document's prims. What is wrong with the document shows later, in the projection's state. */
SCRIM_API SCRIM_NODISCARD scrim_status scrim_world_project(scrim_world *world, scrim_document *document,
                                                           const scrim_projection_options *options,
                                                           scrim_projection **projection, scrim_error *error);

/** Despawns its entities. Accepts NULL. */
SCRIM_API void scrim_projection_close(scrim_projection *projection);

/** Works on at most `budget` prims, or on all for 0, the mount's first. True if no work is left. */
SCRIM_API bool scrim_world_update(scrim_world *world, size_t budget);

/** Each gives NULL if there is none. Projections are listed oldest first. */
SCRIM_API scrim_projection *scrim_world_mount(const scrim_world *world);
SCRIM_API scrim_projection *scrim_world_projection(const scrim_world *world, size_t index);
SCRIM_API const scrim_entity *scrim_world_entity(const scrim_world *world, uint64_t id);
SCRIM_API const scrim_entity *scrim_projection_find(const scrim_projection *projection, const char *path);

typedef enum scrim_projection_state {
    SCRIM_PROJECTION_LOADING, /**< Work is queued. */
    SCRIM_PROJECTION_READY,   /**< The entities are those of the document as it is. */
    SCRIM_PROJECTION_FAILED   /**< It has no entities. The document's next change starts it again. */
} scrim_projection_state;

/** Later versions append fields. */
typedef struct scrim_projection_info {
    uint64_t id;
    scrim_document *document; /**< NULL once it has closed, which fails the projection. */
    bool preview;
    scrim_projection_state state;
    const char *failure; /**< Why it failed, or NULL. */
    uint64_t generation; /**< The document's, when the projection was last ready. */
    double time;         /**< The time code of the pose; SCRIM_TIME_EARLIEST if nothing states one. */
    const scrim_entity *root;
    size_t entity_count, queued;
    uint64_t prims_read; /**< So far: the measure of what edits and frames cost. */
} scrim_projection_info;

/** The result lasts, and stays current, until the projection closes. */
SCRIM_API const scrim_projection_info *scrim_projection_describe(const scrim_projection *projection);

/** What could not be drawn as authored since the projection loaded, by index; NULL past the last. The stage
 * has the problems of composition. */
SCRIM_API const scrim_diagnostic *scrim_projection_diagnostic(const scrim_projection *projection,
                                                              size_t index);

/** Likewise the images that were not found, as their paths were authored. */
SCRIM_API const char *scrim_projection_missing_asset(const scrim_projection *projection, size_t index);

/** Queues what is animated, to be posed at a time code. The default, and NaN, mean `startTimeCode`. */
SCRIM_API void scrim_projection_set_time(scrim_projection *projection, double time);

/** The entity's transform and then those of its ancestors. */
SCRIM_API void scrim_entity_world_transform(const scrim_entity *entity, double matrix[16]);

#ifdef __cplusplus
}
#endif

#endif
