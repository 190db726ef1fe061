/* Driving `scrim edit` through pipes. In the JSON that tests write, ' stands for ". */
#ifndef TEST_EDITOR_H
#define TEST_EDITOR_H

#include <stdio.h>
#include <sys/types.h>

#include "shell.h"

/* A FOLDER_TEST beside scene.usda and part.usda, after which every editor is stopped. */
#define EDITOR_TEST(function) cmocka_unit_test_setup_teardown(function, editor_setup, editor_teardown)
int editor_setup(void **state);
int editor_teardown(void **state);

/* Two editors can run at once. The others speak to the one last started or chosen. */
#define START(...) editor_start((const char *const[]){SCRIM, "edit", __VA_ARGS__, NULL})
void editor_start(const char *const *arguments);
void editor_choose(int slot);

/* Closes its input, and checks that it says no more and exits with 0. */
void editor_finish(void);

/* Sends the signal, and checks that it ended the editor. */
void editor_kill(int signal_number);

void editor_send(const char *text);

/* The next message. It lasts until the next one is read. */
json_t *editor_read(void);

/* Fails unless `value` has all the members of `pattern`, at any depth; arrays must be as long. */
json_t *assert_like(json_t *value, const char *pattern);

/* Sends a request with these members in its `params`, and returns the next message, which must be its reply.
 */
SC_PRINTF(2, 3) json_t *editor_call(const char *method, const char *format, ...);
json_t *editor_result(json_t *reply);
void editor_check_failure(json_t *reply, const char *kind, const char *part);

#define CALL(...) editor_result(editor_call(__VA_ARGS__))
#define GIVES(pattern, ...) assert_like(CALL(__VA_ARGS__), pattern)
#define FAILS(kind, part, ...) editor_check_failure(editor_call(__VA_ARGS__), kind, part)
#define HEARS(pattern) assert_like(editor_read(), pattern)

#define OPEN_SCENE() CALL("document.open", "'path': 'scene.usda'")
#define IN_ROOT(ops) "document.apply", "'doc': 1, 'layer': '@root@', 'ops': [" ops "]"
#define RESIZE(size) \
    "{'op': 'SetAttribute', 'path': '/World/Box', 'name': 'size', 'type_name': 'double', 'value': '" size "'}"
#define BOX_SIZE "attribute.get", "'doc': 1, 'path': '/World/Box', 'name': 'size'"

#endif
