// The optional parts together, from C++. It prints where the rover is after 5 s: parts ROVER.usda
#include <cstdio>

#include <scrim/grid_client.h>
#include <scrim/journal.h>
#include <scrim/scrim.h>

// Whether the rover's Lua program drives its bodies.
static bool drives(scrim_world *world, scrim_error *error)
{
    const char *port = "/World/Rover/Chassis.position_x";
    const scrim_engine *engines[] = {scrim_engine_ode(), scrim_engine_lua()};
    const scrim_sim_options options = SCRIM_SIM_OPTIONS(.engines = engines, .engine_count = 2);
    scrim_sim *sim = nullptr;
    double start = 0, end = 0;
    bool sound = !scrim_sim_create(world, &options, &sim, error) && !scrim_sim_get(sim, port, &start, error);
    for (int tick = 0; sound && tick < 300; tick++)
        sound = !scrim_sim_step(sim, error);
    sound = sound && !scrim_sim_get(sim, port, &end, error) && (end - start) * (end - start) > 1;
    std::printf("%.17g\n", end);
    scrim_sim_release(sim);
    return sound;
}

static bool simulates(scrim_context *context, const char *file, scrim_error *error)
{
    scrim_journal *journal = nullptr;
    scrim_registry *registry = nullptr;
    scrim_document *document = nullptr;
    scrim_world *world = nullptr;
    scrim_projection *mount = nullptr;
    bool sound = !scrim_journal_create(context, nullptr, &journal, error);
    const scrim_registry_options options = SCRIM_REGISTRY_OPTIONS(.journal = journal);
    sound = sound && !scrim_registry_create(context, &options, &registry, error) &&
            !scrim_document_open(registry, file, 0, &document, error) &&
            !scrim_world_create(context, nullptr, &world, error) &&
            !scrim_world_project(world, document, nullptr, &mount, error) && drives(world, error);
    scrim_world_release(world);
    scrim_registry_release(registry);
    scrim_journal_release(journal);
    return sound;
}

static bool reads_llsd(scrim_context *context, scrim_error *error)
{
    const char text[] = "<llsd><integer>7</integer></llsd>";
    scrim_llsd *value = nullptr;
    bool sound =
        !scrim_llsd_read(context, {text, sizeof text - 1}, SCRIM_LLSD_AS_XML, &value, nullptr, error) &&
        value->integer == 7;
    scrim_llsd_release(value);
    return sound;
}

int main(int argc, char **argv)
{
    scrim_context *context = scrim_context_create(nullptr);
    scrim_error error = {};
    bool sound = argc == 2 && simulates(context, argv[1], &error) && reads_llsd(context, &error);
    if (!sound)
        std::fprintf(stderr, "the parts do not work: %s\n", error.message);
    scrim_grid_client_release(nullptr);
    scrim_context_release(context);
    return !sound;
}
