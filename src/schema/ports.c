#include "schema/program.h"

enum { BODY = 1, COLLIDER = 2, REVOLUTE = 4, PRISMATIC = 8, ACTUATOR = 16, RAY = 32, PROBE = 64 };
enum { READ = 1, WRITE = 2 };

static const struct {
    const char *names;
    unsigned owner, access;
} ports[] = {
#define PORT(names, owner, what, access) {names, owner, access},
#include "schema/ports.def"
};

static unsigned roles_of(const sc_reader *reader, const sc_prim *prim)
{
    static const struct {
        const char *schema;
        unsigned role;
    } roles[] = {{"PhysicsRigidBodyAPI", BODY},
                 {"PhysicsCollisionAPI", COLLIDER},
                 {"PhysicsRevoluteJoint", REVOLUTE},
                 {"PhysicsPrismaticJoint", PRISMATIC},
                 {"LunCoForceActuatorAPI", ACTUATOR},
                 {"LunCoTorqueActuatorAPI", ACTUATOR},
                 {"LunCoRaycastAPI", RAY},
                 {"LunCoEnvironmentProbeAPI", PROBE}};
    unsigned found = 0;
    for (size_t i = 0; i < SC_COUNT(roles); i++)
        if ((prim->type && prim->type == sc_named(reader, roles[i].schema)) ||
            sc_has_api(reader, prim, roles[i].schema))
            found |= roles[i].role;
    return found;
}

static bool is_listed(const char *names, sc_str name)
{
    while (*names) {
        size_t size = strcspn(names, " ");
        if (sc_str_equal((sc_str){names, size}, name))
            return true;
        names += size + (names[size] == ' ');
    }
    return false;
}

bool sc_has_builtin_port(const sc_reader *reader, const sc_prim *prim, sc_path port)
{
    const scrim_context *context = reader->stage->context;
    sc_token name = sc_path_name(context, port);
    unsigned access = sc_name_starts(reader, name, "outputs:")  ? READ
                      : sc_name_starts(reader, name, "inputs:") ? WRITE
                                                                : 0;
    unsigned roles = access ? roles_of(reader, prim) : 0;
    for (size_t i = 0; roles && i < SC_COUNT(ports); i++)
        if ((ports[i].owner & roles) && (ports[i].access & access) &&
            is_listed(ports[i].names, sc_port_name(context, port)))
            return true;
    return false;
}
