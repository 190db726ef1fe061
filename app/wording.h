/* Putting counts, places and diagnostics into words. Nothing here knows the system. */
#ifndef APP_WORDING_H
#define APP_WORDING_H

#include "base/json.h"

/* How far text has come through a UTF-8 character. */
typedef struct app_utf8_state {
    unsigned char lead, awaited;
} app_utf8_state;

/* Whether a terminal could take that byte for part of a command: C0, DEL, and C1 whether or not it is in
 * UTF-8. */
bool app_is_control(app_utf8_state *state, sc_str text, size_t at);

/* Appends text that came from a file, with control characters spelled out so that none reaches the terminal.
 */
void app_add_printable(sc_text *out, const char *text);

/* Appends "FILE:LINE", or "FILE" if the line is 0. */
void app_add_place(sc_text *out, const char *file, uint32_t line);

/* Adds the member `line`, which is null for 0. */
void app_json_line(sc_json *json, uint32_t line);

/* Appends "FILE:LINE: PATH: MESSAGE", less the parts that are unknown. */
void app_add_diagnostic(sc_text *out, const scrim_diagnostic *diagnostic);

/* Appends a count with its noun, as "1 mesh" or "12,000 meshes". */
void app_add_count(sc_text *out, uint64_t count, const char *one, const char *many);

#endif
