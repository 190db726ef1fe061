#include "editor.h"

#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct editor {
    pid_t process;
    FILE *input, *output;
} editor;

static editor editors[2], *current;
static json_t *last_message;

int editor_setup(void **state)
{
    signal(SIGPIPE, SIG_IGN);
    int failed = test_folder_setup(state);
    test_save("part.usda", "#usda 1.0\n(\n defaultPrim = \"Part\"\n metersPerUnit = 1\n)\n"
                           "def Xform \"Part\" {\n def Sphere \"Ball\" {\n double radius = 1\n }\n}\n");
    test_save(
        "scene.usda",
        "#usda 1.0\n(\n defaultPrim = \"World\"\n metersPerUnit = 1\n)\n"
        "def Xform \"World\" (\n kind = \"assembly\"\n variantSets = \"look\"\n) {\n"
        " variantSet \"look\" = {\n \"lit\" {\n def SphereLight \"Lamp\" {\n }\n }\n \"plain\" {\n }\n }\n"
        " def Cube \"Box\" {\n double size = 1\n color3f[] primvars:displayColor = [(1, 0, 0)]\n }\n"
        " def \"Part\" (references = @./part.usda@) {\n }\n}\n");
    return failed;
}

static int reap(void)
{
    int status = 0;
    waitpid(current->process, &status, 0);
    if (current->input)
        fclose(current->input);
    fclose(current->output);
    *current = (editor){0};
    return status;
}

int editor_teardown(void **state)
{
    for (int slot = 0; slot < 2; slot++) {
        editor_choose(slot);
        if (current->process)
            editor_finish();
    }
    json_decref(last_message);
    last_message = NULL;
    return test_folder_teardown(state);
}

void editor_choose(int slot)
{
    current = &editors[slot];
}

void editor_start(const char *const *arguments)
{
    editor_choose(editors[0].process != 0);
    int in[2], out[2];
    assert_int_equal(pipe2(in, O_CLOEXEC), 0);
    assert_int_equal(pipe2(out, O_CLOEXEC), 0);
    pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0) {
        dup2(in[0], STDIN_FILENO);
        dup2(out[1], STDOUT_FILENO);
        execv(arguments[0], (char *const *)arguments);
        _exit(127);
    }
    close(in[0]);
    close(out[1]);
    *current = (editor){child, fdopen(in[1], "w"), fdopen(out[0], "r")};
}

void editor_finish(void)
{
    fclose(current->input);
    current->input = NULL;
    char rest[200] = "";
    while (fgets(rest, sizeof rest, current->output))
        print_error("unexpected: %s\n", rest);
    assert_int_equal(reap(), 0);
    assert_string_equal(rest, "");
}

void editor_kill(int signal_number)
{
    kill(current->process, signal_number);
    int status = reap();
    assert_true(WIFSIGNALED(status) && WTERMSIG(status) == signal_number);
}

static char *requote(const char *text)
{
    char *copy = strdup(text);
    for (char *at = copy; at && *at; at++)
        if (*at == '\'')
            *at = '"';
    return copy;
}

void editor_send(const char *text)
{
    char *json = requote(text);
    fputs(json, current->input);
    free(json);
    assert_int_equal(fflush(current->input), 0);
}

json_t *editor_read(void)
{
    char *line = NULL;
    if (getline(&line, &(size_t){0}, current->output) < 0)
        fail_msg("the editor has ended");
    json_decref(last_message);
    last_message = json_loads(line, JSON_REJECT_DUPLICATES, NULL);
    if (!last_message)
        fail_msg("not JSON: %s", line);
    free(line);
    return last_message;
}

static bool is_like(json_t *value, json_t *pattern)
{
    if (json_is_number(pattern))
        return json_is_number(value) && fabs(json_number_value(value) - json_number_value(pattern)) < 1e-6;
    if (!value || json_typeof(value) != json_typeof(pattern) ||
        json_array_size(value) != json_array_size(pattern))
        return false;
    for (void *at = json_object_iter(pattern); at; at = json_object_iter_next(pattern, at))
        if (!is_like(json_object_get(value, json_object_iter_key(at)), json_object_iter_value(at)))
            return false;
    for (size_t i = 0; i < json_array_size(pattern); i++)
        if (!is_like(json_array_get(value, i), json_array_get(pattern, i)))
            return false;
    return !json_is_string(pattern) || json_equal(value, pattern);
}

json_t *assert_like(json_t *value, const char *pattern)
{
    char *text = requote(pattern);
    json_t *wanted = json_loads(text, JSON_DECODE_ANY, NULL);
    if (!wanted || !is_like(value, wanted))
        fail_msg("%s is not like %s", json_dumps(value, JSON_ENCODE_ANY), text);
    json_decref(wanted);
    free(text);
    return value;
}

json_t *editor_call(const char *method, const char *format, ...)
{
    char members[4096], line[4200];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(members, sizeof members, format, arguments);
    va_end(arguments);
    snprintf(line, sizeof line, "{'jsonrpc': '2.0', 'id': 7, 'method': '%s', 'params': {%s}}\n", method,
             members);
    editor_send(line);
    return HEARS("{'jsonrpc': '2.0', 'id': 7}");
}

json_t *editor_result(json_t *reply)
{
    if (!json_object_get(reply, "result"))
        fail_msg("%s", json_dumps(reply, 0));
    return json_object_get(reply, "result");
}

void editor_check_failure(json_t *reply, const char *kind, const char *part)
{
    char pattern[80];
    snprintf(pattern, sizeof pattern, "{'error': {'data': {'kind': '%s'}}}", kind);
    assert_like(reply, pattern);
    assert_null(json_object_get(reply, "result"));
    assert_contains(test_member(json_object_get(reply, "error"), "message"), part);
}
