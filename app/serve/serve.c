/* scrim-serve: the editor on a project folder. */
#include "server.h"

static scrim_status serve(app_run *run)
{
    return serve_run(run, false);
}

int main(int argc, char **argv)
{
    static const app_usage usage = {"serve", "DIR", "Edit a project folder in the browser",
                                    FLAGS_STAGE | FLAGS_POSE | FLAGS_SERVER | FLAGS_EDIT | FLAGS_SIM, false};
    serve_find_page(argv[0]);
    return app_main(&usage, serve, argc - 1, argv + 1);
}
