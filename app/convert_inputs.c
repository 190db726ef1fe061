/* The inputs of a batch: its arguments, and the lines of a list that may be too long to be arguments. */
#include <errno.h>
#include <stdio.h>

#include "base/error.h"
#include "convert.h"

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

typedef struct list {
    app_run *run;
    const char *name; /* for messages */
    FILE *file;
    size_t line_number;
    char line[PATH_MAX + sizeof BYTE_ORDER_MARK];
} list;

static scrim_status refuse_line(const list *l, const char *why)
{
    return sc_fail(&l->run->error, SCRIM_ERROR_FORMAT, "%s:%zu: %s", l->name, l->line_number, why);
}

/* Spaces are kept, since a name may start or end with them. */
static scrim_status read_line(list *l, sc_str *path)
{
    size_t size = 0;
    l->line_number++;
    for (int c; (c = getc(l->file)) != EOF && c != '\n';) {
        if (!c)
            return refuse_line(l, "there is a NUL; a list is UTF-8 text with one path a line");
        if (size == sizeof l->line)
            return refuse_line(l, "the line is too long for a path");
        l->line[size++] = (char)c;
    }
    if (ferror(l->file))
        return sc_fail(&l->run->error, SCRIM_ERROR_IO, "cannot read %s: %s", l->name, strerror(errno));
    *path = (sc_str){l->line, size - (size && l->line[size - 1] == '\r')};
    /* On any line, as lists may have been joined. */
    if (sc_str_starts(*path, SC_STR(BYTE_ORDER_MARK)))
        *path = sc_str_slice(*path, strlen(BYTE_ORDER_MARK), path->size);
    return SCRIM_OK;
}

static scrim_status read_list(list *l, sc_arena *arena, app_inputs *inputs)
{
    while (!feof(l->file)) {
        sc_str path = {0};
        SC_TRY(read_line(l, &path));
        if (!path.size)
            continue;
        const char *copy = sc_arena_str(arena, path).data;
        if (!copy || !SC_PUSH(arena->context, inputs, copy))
            return SCRIM_ERROR_MEMORY;
    }
    return inputs->count ? SCRIM_OK
                         : sc_fail(&l->run->error, SCRIM_ERROR_FORMAT, "%s names no files", l->name);
}

scrim_status app_gather_inputs(app_run *run, sc_arena *arena, app_inputs *inputs)
{
    const char *name = run->options.file_list;
    for (size_t i = 0; i < run->options.file_count; i++)
        if (!SC_PUSH(run->context, inputs, run->options.files[i]))
            return SCRIM_ERROR_MEMORY;
    if (!name)
        return SCRIM_OK;
    if (strcmp(name, "-") == 0)
        return read_list(&(list){run, "standard input", .file = stdin}, arena, inputs);
    FILE *file = fopen(name, "rb");
    if (!file)
        return sc_fail(&run->error, SCRIM_ERROR_IO, "cannot read %s: %s", name, strerror(errno));
    scrim_status status = read_list(&(list){run, name, .file = file}, arena, inputs);
    fclose(file);
    return status;
}
