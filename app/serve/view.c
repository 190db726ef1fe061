/* scrim-view: shows one file in a browser, and writes nothing. */
#include "server.h"

static scrim_status view(app_run *run)
{
    return serve_run(run, true);
}

int main(int argc, char **argv)
{
    static const app_usage usage = {"view", "FILE", "Show a stage in the browser",
                                    FLAGS_STAGE | FLAGS_POSE | FLAGS_SERVER, false};
    serve_find_page(argv[0]);
    return app_main(&usage, view, argc - 1, argv + 1);
}
