/* One instance of an FMI 2 co-simulation unit. Each is unpacked into a folder of its own, so that none shares
 * a library's globals with another. */
#include <fmilib.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/number.h"
#include "engines/modelica/modelica.h"

/* What a variable of the program is in the unit. */
typedef struct link_to {
    fmi2_import_variable_t *variable; /* NULL if there is none */
    double otherwise;                 /* an input's value while nothing gives it one */
} link_to;

typedef struct unit {
    jm_callbacks callbacks;
    fmi_import_context_t *library;
    fmi2_import_t *fmu;
    bool loaded, instantiated, running;
    sc_arena arena;
    link_to *links;
    sc_text flat; /* empty for a ready FMU, whose start values can be trusted */
    char folder[SC_OS_MAX_NAME];
    char complaint[512]; /* the first since the last call that went well */
} unit;

static void hear(jm_callbacks *callbacks, jm_string module, jm_log_level_enu_t level, jm_string message)
{
    unit *u = callbacks->context;
    (void)module;
    if (level <= jm_log_level_error && !*u->complaint)
        snprintf(u->complaint, sizeof u->complaint, "%s", message);
}

static scrim_status check(unit *u, bool went_well, const char *doing, scrim_error *error)
{
    if (!went_well)
        return sc_fail(error, SCRIM_ERROR_FORMAT, "the model failed while %s%s%s", doing,
                       *u->complaint ? ": " : "", u->complaint);
    *u->complaint = '\0';
    return SCRIM_OK;
}

static scrim_status load(unit *u, const char *file, scrim_error *error)
{
    u->callbacks = (jm_callbacks){malloc, calloc, realloc, free, hear, jm_log_level_error, u, ""};
    SC_TRY(check(u, (u->library = fmi_import_allocate_context(&u->callbacks)), "being read", error));
    fmi_version_enu_t version = fmi_import_get_fmi_version(u->library, file, u->folder);
    SC_TRY(check(u, version != fmi_version_unknown_enu, "being unpacked", error));
    if (version == fmi_version_2_0_enu)
        SC_TRY(check(u, (u->fmu = fmi2_import_parse_xml(u->library, u->folder, NULL)), "being read", error));
    if (!u->fmu || fmi2_import_get_fmu_kind(u->fmu) == fmi2_fmu_kind_me)
        return sc_fail(error, SCRIM_ERROR_FORMAT, "only FMUs for co-simulation under FMI 2 are supported");
    u->loaded = fmi2_import_create_dllfmu(u->fmu, fmi2_fmu_kind_cs, NULL) != jm_status_error;
    SC_TRY(check(u, u->loaded, "being loaded", error));
    u->instantiated =
        fmi2_import_instantiate(u->fmu, "model", fmi2_cosimulation, NULL, fmi2_false) != jm_status_error;
    return check(u, u->instantiated, "being made", error);
}

static bool set(const unit *u, fmi2_import_variable_t *variable, double value)
{
    fmi2_value_reference_t id = fmi2_import_get_variable_vr(variable);
    fmi2_base_type_enu_t type = fmi2_import_get_variable_base_type(variable);
    int whole =
        type == fmi2_base_type_bool ? value != 0 : (int)fmax(fmin(round(value), INT32_MAX), INT32_MIN);
    return (type == fmi2_base_type_real ? fmi2_import_set_real(u->fmu, &id, 1, &value)
            : type == fmi2_base_type_bool
                ? fmi2_import_set_boolean(u->fmu, &id, 1, &whole)
                : fmi2_import_set_integer(u->fmu, &id, 1, &whole)) <= fmi2_status_warning;
}

static bool get(const unit *u, fmi2_import_variable_t *variable, double *value)
{
    fmi2_value_reference_t id = fmi2_import_get_variable_vr(variable);
    fmi2_base_type_enu_t type = fmi2_import_get_variable_base_type(variable);
    if (type == fmi2_base_type_real)
        return fmi2_import_get_real(u->fmu, &id, 1, value) <= fmi2_status_warning;
    int whole = 0;
    fmi2_status_t status = type == fmi2_base_type_bool ? fmi2_import_get_boolean(u->fmu, &id, 1, &whole)
                                                       : fmi2_import_get_integer(u->fmu, &id, 1, &whole);
    *value = whole;
    return status <= fmi2_status_warning;
}

/* What follows the `=` of an input's line in the flattened model, such as `  input Real g(unit = "m/s2")
 * = 1.62 "x";`. Empty if it has no default. */
static sc_str default_text(unit *u, scrim_context *context, const char *name)
{
    static const char *const types[] = {"Real", "Integer", "Boolean"};
    for (size_t i = 0; i < SC_COUNT(types); i++) {
        const char *start = sc_formatted(context, " input %s %s", types[i], name),
                   *at = sc_text_str(&u->flat).data;
        const char *model = strstr(at, "\nclass "); /* functions, which have inputs too, come before it */
        for (at = model ? model : at; (at = strstr(at, start)) && !strchr("( ;", at[strlen(start)]);)
            at++;
        if (!at)
            continue;
        bool quoted = false;
        int depth = 0;
        for (at += strlen(start); *at && (depth || *at == '('); at++) {
            at += quoted && *at == '\\' && at[1];
            quoted ^= *at == '"' && at[-1] != '\\';
            depth += quoted ? 0 : (*at == '(') - (*at == ')');
        }
        size_t size = strncmp(at, " = ", 3) == 0 ? strcspn(at += 3, "\";") : 0;
        return (sc_str){at, size - (size && at[size - 1] == ' ')};
    }
    return SC_STR("");
}

/* OpenModelica exports every input with a start of 0, whatever its default. NaN if the default is an
 * expression. */
static double default_of(unit *u, scrim_context *context, fmi2_import_variable_t *input)
{
    sc_str text = default_text(u, context, fmi2_import_get_variable_name(input));
    fmi2_import_variable_t *named =
        text.size ? fmi2_import_get_variable_by_name(u->fmu, sc_formatted(context, "%.*s", SC_STR_ARGS(text)))
                  : input;
    double value = NAN;
    if (sc_str_equal(text, SC_STR("true")) || sc_str_equal(text, SC_STR("false")))
        return *text.data == 't';
    if (!sc_parse_double(text, &value) && named &&
        (named == input || fmi2_import_get_causality(named) == fmi2_causality_enu_parameter))
        return get(u, named, &value) ? value : (double)NAN;
    return value;
}

static scrim_status bind_variable(unit *u, sc_program *program, size_t index, scrim_error *error)
{
    sc_variable *v = &program->variables[index];
    const char *name = sc_token_text(program->context, v->name);
    fmi2_import_variable_t *found = fmi2_import_get_variable_by_name(u->fmu, name);
    if (!found || fmi2_import_get_variable_base_type(found) == fmi2_base_type_str)
        return SCRIM_OK;
    fmi2_causality_enu_t role = fmi2_import_get_causality(found);
    v->fixed = v->is_input && role == fmi2_causality_enu_parameter && !v->wired;
    if (v->is_input && role != fmi2_causality_enu_input && !v->fixed)
        return sc_fail(error, SCRIM_ERROR_FORMAT, "%s cannot be set: it must be an input%s", name,
                       v->wired ? ", since it is wired" : ", or a parameter that the compiler has not fixed");
    v->known = true;
    u->links[index].variable = found;
    return check(u, !v->fixed || isnan(v->value) || set(u, found, v->value), "taking its parameters", error);
}

static scrim_status set_default(unit *u, sc_program *program, fmi2_import_variable_t *input,
                                scrim_error *error)
{
    double value = default_of(u, program->context, input);
    bool given = false;
    for (size_t i = 0; i < program->variable_count; i++)
        if (u->links[i].variable == input && program->variables[i].is_input) {
            u->links[i].otherwise = value;
            given = !isnan(program->variables[i].value);
        }
    if (isnan(value) && !given)
        return sc_fail(error, SCRIM_ERROR_FORMAT,
                       "the default of %s is an expression, which an FMU loses; author inputs:%s",
                       fmi2_import_get_variable_name(input), fmi2_import_get_variable_name(input));
    return check(u, isnan(value) || set(u, input, value), "taking its defaults", error);
}

static scrim_status set_defaults(unit *u, sc_program *program, scrim_error *error)
{
    fmi2_import_variable_list_t *all = fmi2_import_get_variable_list(u->fmu, 0);
    scrim_status status = check(u, all, "being read", error);
    for (size_t i = 0; status == SCRIM_OK && i < fmi2_import_get_variable_list_size(all); i++) {
        fmi2_import_variable_t *v = fmi2_import_get_variable(all, i);
        if (fmi2_import_get_causality(v) == fmi2_causality_enu_input &&
            fmi2_import_get_variable_base_type(v) != fmi2_base_type_str)
            status = set_default(u, program, v, error);
    }
    fmi2_import_free_variable_list(all);
    return status;
}

static scrim_status exchange(unit *u, sc_program *program, bool inputs, scrim_error *error)
{
    for (size_t i = 0; i < program->variable_count; i++) {
        sc_variable *v = &program->variables[i];
        if (!u->links[i].variable || v->is_input != inputs || v->fixed)
            continue;
        double value = isnan(v->value) ? u->links[i].otherwise : v->value;
        if (inputs)
            SC_TRY(check(u, isnan(value) || set(u, u->links[i].variable, value), "taking its inputs", error));
        else
            SC_TRY(check(u, get(u, u->links[i].variable, &v->value), "giving its outputs", error));
        if (!inputs && !isfinite(v->value))
            return sc_fail(error, SCRIM_ERROR_FORMAT, "the model's %s is not finite",
                           sc_token_text(program->context, v->name));
    }
    return SCRIM_OK;
}

static scrim_status find_file(unit *u, const sc_program *program, const char **file, scrim_error *error)
{
    scrim_context *context = program->context;
    const char *temporary = getenv("TMPDIR");
    bool is_ready = sc_str_starts(program->source, SC_STR("PK"));
    sc_token stem = 0;
    if (!is_ready)
        SC_TRY(sc_model_compile(program, &stem, error));
    SC_TRY(sc_make_work_folder(temporary && *temporary ? temporary : "/tmp", u->folder, error));
    *file = is_ready ? sc_formatted(context, "%s/ready.fmu", u->folder)
                     : sc_formatted(context, "%s.fmu", sc_token_text(context, stem));
    return is_ready ? sc_write_file(*file, program->source, error)
                    : sc_append_file(&u->flat, sc_formatted(context, "%s.mo", sc_token_text(context, stem)),
                                     error);
}

static scrim_status start(sc_program *program, double time, scrim_error *error)
{
    const double tolerance = 1e-8;
    const char *file;
    unit *u = program->state = sc_alloc_zeroed(program->context, sizeof *u);
    if (u) {
        u->arena = SC_ARENA(program->context);
        sc_text_init(&u->flat, program->context);
        u->links = sc_arena_zeroed(&u->arena, program->variable_count, sizeof *u->links);
    }
    if (!u || !u->links)
        return sc_fail(error, SCRIM_ERROR_MEMORY, "out of memory");
    SC_TRY(find_file(u, program, &file, error));
    SC_TRY(load(u, file, error));
    for (size_t i = 0; i < program->variable_count; i++)
        SC_TRY(bind_variable(u, program, i, error));
    SC_TRY(check(u,
                 fmi2_import_setup_experiment(u->fmu, fmi2_true, tolerance, time, fmi2_false, 0) <=
                         fmi2_status_warning &&
                     fmi2_import_enter_initialization_mode(u->fmu) <= fmi2_status_warning,
                 "starting", error));
    SC_TRY(set_defaults(u, program, error));
    SC_TRY(exchange(u, program, true, error));
    u->running = fmi2_import_exit_initialization_mode(u->fmu) <= fmi2_status_warning;
    SC_TRY(check(u, u->running, "starting", error));
    return exchange(u, program, false, error);
}

static scrim_status step(sc_program *program, double time, double seconds, scrim_error *error)
{
    unit *u = program->state;
    SC_TRY(exchange(u, program, true, error));
    SC_TRY(check(u, fmi2_import_do_step(u->fmu, time, seconds, fmi2_true) <= fmi2_status_warning, "stepping",
                 error));
    return exchange(u, program, false, error);
}

static scrim_status stop(sc_program *program, bool healthy, scrim_error *error)
{
    unit *u = program->state;
    (void)error;
    if (!u)
        return SCRIM_OK;
    if (healthy && u->running)
        fmi2_import_terminate(u->fmu);
    if (u->instantiated)
        fmi2_import_free_instance(u->fmu);
    if (u->loaded)
        fmi2_import_destroy_dllfmu(u->fmu);
    if (u->fmu)
        fmi2_import_free(u->fmu);
    if (u->library)
        fmi_import_free_context(u->library);
    sc_remove_folder(u->folder);
    sc_text_release(&u->flat);
    sc_arena_release(&u->arena);
    sc_free(program->context, u, sizeof *u);
    return SCRIM_OK;
}

const scrim_engine *scrim_engine_modelica(void)
{
    static const sc_language language = {start, step, NULL, stop};
    static const scrim_engine engine = {"Modelica", NULL, &language};
    return &engine;
}
