/* What the world's files share. A change travels through them in this order:
 *
 *   follow.c    a notice, or a new time, to jobs on the projection's queue
 *   sync.c      jobs to entities that come, go or are read again, and then to the sink
 *   drawings.c  the entities that draw, through the extractor, to drawings; poses.c keeps those posed
 *   fixtures.c  lights and cameras
 *
 * A job names a path, and reads the stage as it is when its turn comes. Jobs can therefore merge, and wait
 * for any number of frames. */
#ifndef SC_WORLD_H
#define SC_WORLD_H

#include "document/units.h"
#include "world/resources.h"
#include "world/watches.h"

typedef struct scrim_world sc_world;
typedef struct scrim_projection sc_projection;
typedef struct sc_pose sc_pose;

typedef struct sc_drawing {
    scrim_world_drawing shown;
    const sc_world_matrices *matrices;
    sc_pose *pose; /* NULL without a skin or morphs */
    const scrim_world_material *materials[];
} sc_drawing;

/* What a job does to its entity. */
enum {
    SC_JOB_POSE = 1,      /* evaluate its drawings' tracks */
    SC_JOB_TRANSFORM = 2, /* read its transform */
    SC_JOB_CONTENT = 4,   /* read all of it, or find that it came or went */
    SC_JOB_DEEP = 8,      /* and then the same for its children */
    SC_JOB_ALL = SC_JOB_CONTENT | SC_JOB_DEEP
};

typedef struct sc_entity {
    scrim_entity shown;
    struct sc_entity *previous_sibling; /* of a free one: the next that is free */
    sc_ties ties;
    uint32_t slot, generation;
    uint32_t animated; /* its position in the projection's list, plus one; or 0 */
    uint32_t changed;  /* scrim_component bits that the sink has yet to hear of */
    uint8_t jobs;      /* those of the round at hand */
    bool spawned;      /* the sink has heard of it */
    bool is_subset, is_skeleton;
    bool sampled;          /* its prim has attributes that vary in time */
    bool holds_prototypes; /* it is a point instancer or lies under one */
    bool driven;           /* a simulation sets its transform */
    bool tracked;          /* a drawing has tracks */
} sc_entity;

/* What a projection knows of one path. */
typedef struct sc_post {
    uint32_t entity; /* its slot plus one, or 0 */
    uint8_t jobs;    /* not 0 exactly while the path is queued */
} sc_post;

struct scrim_projection {
    scrim_projection_info info;
    sc_world *world;
    const sc_stage *stage;
    sc_path root;
    uint32_t purposes, subdivide;
    bool has_root, has_time; /* the host chose them */
    bool restart;            /* units and root are to be checked, and all read again */
    sc_matrix to_world, from_world;
    sc_units units;
    sc_token default_prim;

    SC_VEC(sc_post) posts; /* by path */
    SC_VEC(sc_path) queue;
    size_t queue_head;
    SC_VEC(sc_entity *) animated;
    sc_watches watches;
    sc_diagnostics diagnostics;
    SC_VEC(sc_token) missing_assets;
    scrim_error failure;
};

enum { SC_ENTITIES_PER_PAGE = 256 };

struct scrim_world {
    scrim_context *context;
    scrim_world_sink sink;
    sc_resources resources;
    SC_VEC(sc_projection *) projections;
    uint64_t last_projection;
    SC_VEC(sc_entity *) pages;
    uint32_t slot_count;
    sc_entity *free;
    sc_drawing *retired; /* replaced, but kept until the sink has heard so */
    sc_arena scratch;
    SC_VEC(uint64_t) round;     /* the ids of the entities being worked on */
    SC_VEC(sc_prim_at) to_draw; /* those of them that go to the extractor */
};

/* world.c */
double sc_projection_default_time(const sc_projection *p);

/* entities.c. An entity with the path 0 has no prim. Adding gives NULL on failure. */
sc_entity *sc_entity_add(sc_projection *p, sc_entity *parent, sc_path path);
void sc_entity_remove(sc_entity *entity); /* with all below it */
sc_entity *sc_entity_at(const sc_projection *p, sc_path path);
sc_entity *sc_entity_by_id(const sc_world *world, uint64_t id);
void sc_entity_set_animated(sc_entity *entity, bool animated);
void sc_entity_set_transform(sc_entity *entity, const sc_matrix *transform, bool resets);
void sc_entity_publish(sc_entity *entity);
sc_post *sc_post_of(sc_projection *p, sc_path path); /* NULL on failure */

/* follow.c */
struct sc_notice;
void sc_projection_queue(sc_projection *p, sc_path path, unsigned jobs);
void sc_projection_follow(sc_projection *p, const struct sc_notice *notice);
void sc_projection_follow_time(sc_projection *p);
bool sc_prim_is_animated(const sc_prim *prim);

/* sync.c. Works on at most `budget` jobs, and gives how many. */
size_t sc_projection_sync(sc_projection *p, size_t budget);
void sc_projection_fail(sc_projection *p); /* for the reason in `failure` */

/* drawings.c */
SCRIM_NODISCARD scrim_status sc_draw_prims(sc_projection *p, const sc_prim_at *prims, size_t count);
void sc_entity_set_drawings(sc_entity *entity, sc_drawing *first);
void sc_world_free_retired(sc_world *world);

/* poses.c. The pose is NULL on failure. Setting the time gives whether anything moved. */
sc_pose *sc_pose_create(const sc_projection *p, const sc_scene *scene, const sc_model *model,
                        sc_drawing *drawing);
bool sc_pose_set_time(sc_pose *pose, const sc_projection *p);
bool sc_pose_has_tracks(const sc_pose *pose);
void sc_pose_release(sc_pose *pose);

/* fixtures.c. `at.prim` is NULL to take them away. */
void sc_entity_read_fixtures(sc_entity *entity, const sc_reader *reader, sc_prim_at at);
void sc_entity_add_preview_light(sc_entity *root);

/* The transform between the same two spaces in the world's units. */
static inline sc_matrix sc_in_world(const sc_projection *p, const sc_matrix *transform)
{
    sc_matrix half = sc_matrix_multiply(&p->from_world, transform);
    return sc_matrix_multiply(&half, &p->to_world);
}

#endif
