/* Runs omc in a folder of its own, and keeps the result under a digest of all that went into it. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"
#include "engines/modelica/modelica.h"
#include "sim/modelica_text.h"

/* The default solver takes one explicit step for each of ours, and is wrong without saying so. */
#define SOLVER_FLAG "--fmiFlags=s:cvode"

enum { MOST_MINUTES = 30 };

typedef struct job {
    const sc_program *program;
    scrim_context *context;
    const char *compiler, *class_name;
    sc_model_sources sources;
    char folder[SC_OS_MAX_NAME];
} job;

static const char *find_compiler(scrim_context *context)
{
    const char *chosen = getenv("SCRIM_OMC"), *path = getenv("PATH");
    if (chosen || access(SCRIM_MODELICA_PREFIX "/bin/omc", X_OK) == 0)
        return chosen ? chosen : SCRIM_MODELICA_PREFIX "/bin/omc";
    for (size_t size; path && *path; path += size + (path[size] == ':')) {
        size = strcspn(path, ":");
        if (*path == '/' && access(sc_formatted(context, "%.*s/omc", (int)size, path), X_OK) == 0)
            return sc_formatted(context, "%.*s/omc", (int)size, path);
    }
    return "";
}

static const char *cache_folder(const job *j)
{
    const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    if (j->program->options->cache)
        return j->program->options->cache;
    return cache && *cache ? sc_formatted(j->context, "%s/scrim/models", cache)
                           : sc_formatted(j->context, "%s/.cache/scrim/models", home ? home : ".");
}

/* A compiler's size and date stand for its version, which would take a process to ask. */
static const char *stem_of(job *j, const struct stat *compiler)
{
    sc_digest digest = {0};
    sc_text_format(&j->sources.text, "\n1 %s " SOLVER_FLAG " %lld %lld", j->class_name,
                   (long long)compiler->st_size, (long long)compiler->st_mtime);
    sc_digest_add(&digest, j->sources.text.data, j->sources.text.size);
    return sc_formatted(j->context, "%s/%016llx%016llx", cache_folder(j), (unsigned long long)digest.high,
                        (unsigned long long)digest.low);
}

static const char *inside(const job *j, const char *name)
{
    return sc_formatted(j->context, "%s/%s", j->folder, name);
}

static void add_load(sc_text *script, const char *file)
{
    sc_text_add(script, SC_STR("loadFile(\""));
    for (; *file; file++) {
        if (*file == '"' || *file == '\\')
            sc_text_add_char(script, '\\');
        sc_text_add_char(script, *file);
    }
    sc_text_add(script, SC_STR("\", uses=false);\n"));
}

static scrim_status write_script(const job *j, scrim_error *error)
{
    sc_text script;
    sc_text_init(&script, j->context);
    for (size_t i = 0; i < j->sources.files.count; i++)
        add_load(&script, sc_token_text(j->context, j->sources.files.data[i]));
    if (j->sources.loads_own_text)
        add_load(&script, "source.mo");
    sc_text_format(&script,
                   "writeFile(\"flat.mo\", instantiateModel(%s));\n"
                   "earlier := getErrorString();\n"
                   "buildModelFMU(%s, version=\"2.0\", fmuType=\"cs\", fileNamePrefix=\"model\", "
                   "platforms={\"static\"});\n"
                   "writeFile(\"errors.txt\", earlier + getErrorString());\n",
                   j->class_name, j->class_name);
    scrim_status status = sc_write_file(inside(j, "build.mos"), sc_text_str(&script), error);
    sc_text_release(&script);
    SC_TRY(status);
    return sc_write_file(inside(j, "source.mo"), j->program->source, error);
}

/* It gets a home with no libraries in it, and a process group so that its own compilers can be stopped with
 * it. */
static int spawn_compiler(const job *j, pid_t *child)
{
    const char *slash = strrchr(j->compiler, '/'), *path = getenv("PATH");
    const char *arguments[] = {j->compiler, SOLVER_FLAG, "build.mos", NULL};
    const char *environment[] = {sc_formatted(j->context, "HOME=%s", j->folder),
                                 sc_formatted(j->context, "PATH=%.*s:%s", (int)(slash - j->compiler),
                                              j->compiler, path ? path : "/usr/bin:/bin"),
                                 "LC_ALL=C", NULL};
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_t actions;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addchdir_np(&actions, j->folder);
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        posix_spawn_file_actions_addopen(&actions, stream, "/dev/null", O_RDWR, 0);
    int failure =
        posix_spawn(child, j->compiler, &actions, &attributes, (char **)arguments, (char **)environment);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return failure;
}

static scrim_status run_compiler(const job *j, scrim_error *error)
{
    pid_t child;
    int failure = spawn_compiler(j, &child);
    if (failure)
        return sc_fail(error, SCRIM_ERROR_IO, "cannot run %s: %s", j->compiler, strerror(failure));
    const char *activity =
        sc_formatted(j->context, "Compiling %s, seconds", sc_path_text(j->context, j->program->prim));
    for (double start = sc_os_milliseconds(); waitpid(child, NULL, WNOHANG) == 0; usleep(50000)) {
        double seconds = (sc_os_milliseconds() - start) / 1000;
        sc_report_progress(j->context, activity, (uint64_t)seconds, 0);
        if (!sc_cancelled(j->context) && seconds < 60 * MOST_MINUTES)
            continue;
        kill(-child, SIGKILL);
        waitpid(child, NULL, 0);
        return sc_fail(error, SCRIM_ERROR_CANCELLED, "compiling %s was stopped after %d seconds",
                       j->class_name, (int)seconds);
    }
    return SCRIM_OK;
}

/* The first error is the cause, and the rest follow from it. */
static scrim_status explain(const job *j, scrim_error *error)
{
    sc_text log;
    sc_text_init(&log, j->context);
    const char *all =
        sc_append_file(&log, inside(j, "errors.txt"), NULL) == SCRIM_OK ? sc_text_str(&log).data : "";
    const char *line = strstr(all, "Error: ");
    while (line && line > all && line[-1] != '\n')
        line--;
    line = line ? line : "omc gave no reason";
    sc_fail(error, SCRIM_ERROR_FORMAT, "%s does not compile: %.*s", j->class_name, (int)strcspn(line, "\n"),
            line);
    sc_text_release(&log);
    return SCRIM_ERROR_FORMAT;
}

/* The FMU goes in last, so one that is in the cache has its text. */
static scrim_status build(job *j, const char *stem, scrim_error *error)
{
    SC_TRY(sc_make_work_folder(cache_folder(j), j->folder, error));
    SC_TRY(write_script(j, error));
    SC_TRY(run_compiler(j, error));
    if (!sc_os_is_file(inside(j, "model.fmu")))
        return explain(j, error);
    if (rename(inside(j, "flat.mo"), sc_formatted(j->context, "%s.mo", stem)) != 0 ||
        rename(inside(j, "model.fmu"), sc_formatted(j->context, "%s.fmu", stem)) != 0)
        return sc_fail(error, SCRIM_ERROR_IO, "cannot write to %s: %s", cache_folder(j), strerror(errno));
    return SCRIM_OK;
}

scrim_status sc_model_compile(const sc_program *program, sc_token *stem, scrim_error *error)
{
    scrim_context *context = program->context;
    job j = {.program = program,
             .context = context,
             .compiler = find_compiler(context),
             .class_name =
                 sc_token_text(context, sc_modelica_class(context, program->source, program->class_name))};
    struct stat compiler;
    if (!*j.class_name)
        return sc_fail(error, SCRIM_ERROR_FORMAT, "the source holds no Modelica class that can be named");
    if (*j.compiler != '/' || stat(j.compiler, &compiler) != 0)
        return sc_fail(error, SCRIM_ERROR_NOT_FOUND,
                       "OpenModelica's omc was not found; `make modelica` installs it");
    scrim_status status = sc_model_sources_gather(program, &j.sources, error);
    const char *name = stem_of(&j, &compiler);
    if (status == SCRIM_OK && !sc_os_is_file(sc_formatted(context, "%s.fmu", name)))
        status = build(&j, name, error);
    sc_remove_folder(j.folder);
    sc_model_sources_release(&j.sources);
    *stem = sc_token_from(context, sc_str_from(name));
    return status;
}
