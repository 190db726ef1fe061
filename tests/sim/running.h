/* A simulation of a stage in memory, and the USDA that such stages are made of. */
#ifndef TEST_RUNNING_H
#define TEST_RUNNING_H

#include "scrim/sim.h"
#include "support/world.h"

typedef struct test_sim {
    test_world world;
    scrim_sim *sim;
    char events[1024]; /* "name:text " for each so far */
    char faults[4096];
} test_sim;

/* `options` may be NULL. Every engine that was built is given. */
void test_sim_open(test_sim *t, scrim_context *context, const char *const *layers,
                   const scrim_sim_options *options);
void test_sim_close(test_sim *t);

#define OPEN(t, context, ...) test_sim_open(t, context, LAYERS("a.usda", __VA_ARGS__), NULL)

void test_sim_run(test_sim *t, double seconds);
double test_port(test_sim *t, const char *port);
void test_set_port(test_sim *t, const char *port, double value, double seconds);

/* "code path: message" for each diagnostic, a line each. */
const char *test_faults(test_sim *t);

/* The cell of a CSV file, by the text that its row starts with and its column. */
double test_cell(const char *file, const char *time, size_t column);

#define assert_near(actual, wanted, tolerance)                                   \
    do {                                                                         \
        double found_ = (actual);                                                \
        if (!(fabs(found_ - (wanted)) <= (tolerance)))                           \
            fail_msg("%s is %.9g, not %.9g", #actual, found_, (double)(wanted)); \
    } while (0)

#define assert_within_1_percent(actual, wanted) assert_near(actual, wanted, fabs((double)(wanted)) / 100)

#define APIS(list) " (apiSchemas = [" list "])"
#define RIGID "\"PhysicsRigidBodyAPI\", \"PhysicsMassAPI\""
#define SOLID "\"PhysicsCollisionAPI\""
#define AT(place) \
    "double3 xformOp:translate = " place "\nuniform token[] xformOpOrder = [\"xformOp:translate\"]\n"
#define PRIM(type, name, apis, body) "def " type " \"" name "\"" APIS(apis) " {\n" body "}\n"
#define BODY(type, name, place, body) PRIM(type, name, RIGID ", " SOLID, AT(place) body)
#define GRAVITY(size) "def PhysicsScene \"Scene\" {\nfloat physics:gravityMagnitude = " size "\n}\n"
#define FLOOR PRIM("Cube", "Floor", SOLID, "double size = 200\n" AT("(0, -100, 0)"))
#define PROGRAM(name, file, body) \
    PRIM("Scope", name, "\"LunCoProgramAPI\"", "asset info:sourceAsset = @" file "@\n" body)

#endif
