/* Modelica and FMUs. sources.c gathers what a model is made of, compile.c has OpenModelica turn that into an
 * FMU, and fmu.c steps one through FMI Library. */
#ifndef SC_MODELICA_H
#define SC_MODELICA_H

#include "base/os.h"
#include "base/path.h"
#include "base/text.h"
#include "sim/engine.h"

typedef struct sc_model_sources {
    SC_VEC(sc_token) files; /* to load: single files, and the package.mo of libraries */
    bool loads_own_text;    /* and then the program's own source */
    sc_text text;           /* of all of them, which names the result in the cache */
} sc_model_sources;

/* Release `sources` whatever the outcome. */
SCRIM_NODISCARD scrim_status sc_model_sources_gather(const sc_program *program, sc_model_sources *sources,
                                                     scrim_error *error);
void sc_model_sources_release(sc_model_sources *sources);

/* Gives the name that, with ".fmu", is the compiled model and, with ".mo", its flattened text. */
SCRIM_NODISCARD scrim_status sc_model_compile(const sc_program *program, sc_token *stem, scrim_error *error);

/* files.c. Paths are made as tokens, which spares every caller a buffer. */
SC_PRINTF(2, 3) const char *sc_formatted(scrim_context *context, const char *format, ...);
SCRIM_NODISCARD scrim_status sc_append_file(sc_text *text, const char *name, scrim_error *error);
SCRIM_NODISCARD scrim_status sc_write_file(const char *name, sc_str bytes, scrim_error *error);

/* Makes a new, private folder in `parent`, and any that are missing above it. */
SCRIM_NODISCARD scrim_status sc_make_work_folder(const char *parent, char folder[SC_OS_MAX_NAME],
                                                 scrim_error *error);
void sc_remove_folder(const char *folder);

#endif
