#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/error.h"
#include "engines/modelica/modelica.h"

const char *sc_formatted(scrim_context *context, const char *format, ...)
{
    sc_text text;
    va_list arguments;
    sc_text_init(&text, context);
    va_start(arguments, format);
    sc_text_vformat(&text, format, arguments);
    va_end(arguments);
    return sc_token_text(context, sc_text_finish_token(&text));
}

scrim_status sc_append_file(sc_text *text, const char *name, scrim_error *error)
{
    sc_os_file file;
    SC_TRY(sc_os_open(text->context, name, &file, error));
    sc_text_add(text, (sc_str){file.bytes.data, file.bytes.size});
    sc_os_close(text->context, &file);
    return SCRIM_OK;
}

scrim_status sc_write_file(const char *name, sc_str bytes, scrim_error *error)
{
    FILE *file = fopen(name, "wbe");
    bool written = file && fwrite(bytes.data, 1, bytes.size, file) == bytes.size;
    if ((file && fclose(file) != 0) || !written)
        return sc_fail(error, SCRIM_ERROR_IO, "cannot write %s: %s", name, strerror(errno));
    return SCRIM_OK;
}

scrim_status sc_make_work_folder(const char *parent, char folder[SC_OS_MAX_NAME], scrim_error *error)
{
    char name[SC_OS_MAX_NAME];
    snprintf(name, sizeof name, "%s/scrim-XXXXXX", parent);
    for (char *slash = name; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(name, 0700);
    }
    if (!mkdtemp(name) || !sc_os_real_name(name, folder))
        return sc_fail(error, SCRIM_ERROR_IO, "cannot make a folder in %s: %s", parent, strerror(errno));
    return SCRIM_OK;
}

static int remove_entry(const char *name, const struct stat *info, int kind, struct FTW *place)
{
    (void)info, (void)kind, (void)place;
    remove(name);
    return 0;
}

void sc_remove_folder(const char *folder)
{
    if (*folder)
        nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}
