/* All that a simulation asks of the libraries that do its solving: a rigid-body engine, and languages. */
#ifndef SC_ENGINE_H
#define SC_ENGINE_H

#include "asset/assets.h"
#include "base/hash.h"
#include "physics/rigid.h"
#include "scrim/sim.h"

/* The simulation and the engine share these arrays, and either may change them between steps. */
typedef struct sc_body_state {
    sc_rigid pose;
    sc_vec3 velocity, spin; /* of the centre of mass, in the world */
    sc_vec3 force, torque;  /* likewise, for the next step */
    double mass, center[3], inertia[3][3];
    bool valid; /* cleared by the engine if the body's motion runs away; it then stays where it was */
} sc_body_state;

typedef struct sc_joint_state {
    double position, velocity, force; /* along or about X; an angle counts whole turns */
    double target;                    /* of the drive there */
    bool broken;
} sc_joint_state;

typedef struct sc_mechanism {
    const scrim_physics *physics;
    sc_body_state *bodies;
    sc_joint_state *joints;
    double *contact_forces; /* by collider: the mean over the last step; negative if nothing touched it */
} sc_mechanism;

typedef struct sc_ray_hit {
    double distance;
    sc_vec3 position, normal;
} sc_ray_hit;

typedef struct sc_solver {
    /* NULL on failure. The mechanism outlives the result. */
    void *(*create)(scrim_context *context, const sc_mechanism *mechanism);
    /* A kinematic body moves at its velocities. */
    void (*step)(void *solver, double seconds);
    /* `hit->distance` is at first the farthest to look. Colliders of `ignored` are passed through. */
    bool (*cast)(void *solver, sc_vec3 from, sc_vec3 direction, const scrim_physics_body *ignored,
                 sc_ray_hit *hit);
    void (*release)(void *solver);
} sc_solver;

/* A number that a program and a port share. */
typedef struct sc_variable {
    sc_path port;
    sc_token name; /* in the program */
    bool is_input;
    bool wired;
    double value; /* NaN while nothing has given one */
    /* A model's language sets these as it starts. */
    bool known;
    bool fixed; /* it is a parameter, so a new value needs a new start */
} sc_variable;

typedef struct sc_language sc_language;

typedef struct sc_program {
    scrim_sim *sim;
    scrim_context *context;
    const scrim_sim_options *options;
    sc_path prim;
    sc_token file;         /* 0 for text in the stage, or generated */
    sc_str source;         /* ends in a NUL */
    sc_token class_name;   /* or 0 */
    const sc_token *parts; /* a network's members: their files, or for actuators their paths */
    size_t part_count;
    sc_variable *variables; /* a script's may be replaced between calls */
    size_t variable_count;
    void *state; /* the language's own */
} sc_program;

/* After any failure only `stop` is called. */
struct sc_language {
    scrim_status (*start)(sc_program *program, double time, scrim_error *error);
    /* From `time`, with the inputs as they were then, to the outputs at `time` + `seconds`. */
    scrim_status (*step)(sc_program *program, double time, double seconds, scrim_error *error);
    scrim_status (*event)(sc_program *program, const scrim_sim_event *event,
                          scrim_error *error); /* may be NULL */
    /* Frees the state. The program hears of it if it is `healthy`. */
    scrim_status (*stop)(sc_program *program, bool healthy, scrim_error *error);
};

/* It has one of the two. */
struct scrim_engine {
    const char *name;
    const sc_solver *solver;
    const sc_language *language;
};

/* Queues an event, for the host and for the scripts' next turn. The strings are copied. False if too many
 * wait. */
bool sc_sim_emit(scrim_sim *sim, sc_path prim, const char *name, const char *severity, const char *text);

/* The id of the document that is running. */
uint64_t sc_sim_document(const scrim_sim *sim);

#endif
