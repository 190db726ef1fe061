#include "engines/lua/script.h"

#include "base/error.h"
#include "base/path.h"

/* One call of a hook, with what it is told. */
typedef struct turn {
    const char *hook;
    double time, seconds;
    const scrim_sim_event *event;
} turn;

static void push_ports(lua_State *lua, const char *name)
{
    if (lua_getglobal(lua, name) != LUA_TTABLE)
        luaL_error(lua, "`%s` must stay a table", name);
}

static void give_inputs(lua_State *lua, const sc_program *program)
{
    push_ports(lua, "inputs");
    for (const sc_variable *v = program->variables; v < program->variables + program->variable_count; v++) {
        if (!v->is_input)
            continue;
        lua_pushnumber(lua, isnan(v->value) ? 0 : v->value);
        lua_setfield(lua, -2, sc_token_text(program->context, v->name));
    }
}

static void take_outputs(lua_State *lua, const sc_program *program)
{
    push_ports(lua, "outputs");
    for (sc_variable *v = program->variables; v < program->variables + program->variable_count; v++) {
        const char *name = sc_token_text(program->context, v->name);
        if (v->is_input)
            continue;
        int type = lua_getfield(lua, -1, name);
        v->value = type == LUA_TNUMBER    ? lua_tonumber(lua, -1)
                   : type == LUA_TBOOLEAN ? lua_toboolean(lua, -1)
                                          : (double)NAN;
        if (type != LUA_TNIL && !isfinite(v->value))
            luaL_error(lua, "outputs.%s is not a finite number", name);
        lua_pop(lua, 1);
    }
}

static void load(lua_State *lua, const sc_program *program)
{
    sc_sandbox_open_libraries(lua);
    sc_script_open_library(lua);
    lua_newtable(lua);
    lua_setglobal(lua, "inputs");
    lua_newtable(lua);
    lua_setglobal(lua, "outputs");
    give_inputs(lua, program);
    const char *file = sc_token_text(program->context, program->file), *slash = strrchr(file, '/');
    const char *name = lua_pushfstring(lua, "=%s", slash ? slash + 1 : *file ? file : "sourceCode");
    size_t skipped = sc_str_starts(program->source, SC_STR("#")) ? strcspn(program->source.data, "\n") : 0;
    if (luaL_loadbufferx(lua, program->source.data + skipped, program->source.size - skipped, name, "t") !=
        LUA_OK)
        lua_error(lua);
    lua_call(lua, 0, 0);
}

static int push_arguments(lua_State *lua, const turn *t)
{
    if (!t->event) {
        lua_pushnumber(lua, t->time);
        lua_pushnumber(lua, t->seconds);
        return 2;
    }
    const char *const fields[][2] = {{"name", t->event->name},
                                     {"prim", t->event->prim},
                                     {"severity", t->event->severity},
                                     {"text", t->event->text}};
    lua_newtable(lua);
    for (size_t i = 0; i < SC_COUNT(fields); i++) {
        lua_pushstring(lua, fields[i][1]);
        lua_setfield(lua, -2, fields[i][0]);
    }
    lua_pushnumber(lua, t->event->time);
    lua_setfield(lua, -2, "time");
    return 1;
}

static int take_turn(lua_State *lua)
{
    const turn *t = lua_touserdata(lua, 1);
    const sc_program *program = sc_script_of(lua)->program;
    if (strcmp(t->hook, "on_start") == 0)
        load(lua, program);
    give_inputs(lua, program);
    if (lua_getglobal(lua, t->hook) != LUA_TNIL)
        lua_call(lua, push_arguments(lua, t), 0);
    sc_sandbox_charge(lua, 0);
    take_outputs(lua, program);
    return 0;
}

static scrim_status run(sc_program *program, turn t, scrim_error *error)
{
    sc_script *script = program->state;
    script->program = program;
    sc_sandbox_wind(script);
    lua_settop(script->lua, 0);
    lua_pushcfunction(script->lua, take_turn);
    lua_pushlightuserdata(script->lua, &t);
    int outcome = lua_pcall(script->lua, 1, 0, 0);
    if (outcome == LUA_ERRMEM)
        return sc_fail_limit(program->context, error, SCRIM_LIMIT_SCRIPT_BYTES,
                             "%s: the script ran out of memory", t.hook);
    if (outcome != LUA_OK)
        return sc_fail(error, SCRIM_ERROR_FORMAT, "%s: %s", t.hook,
                       lua_type(script->lua, -1) == LUA_TSTRING ? lua_tostring(script->lua, -1)
                                                                : "an error that is not a string");
    return SCRIM_OK;
}

static scrim_status start(sc_program *program, double time, scrim_error *error)
{
    sc_script *script = program->state = sc_alloc(program->context, sizeof *script);
    if (script) {
        *script = (sc_script){.program = program};
        sc_sandbox_create(script);
    }
    if (!script || !script->lua)
        return sc_fail(error, SCRIM_ERROR_MEMORY, "out of memory");
    return run(program, (turn){"on_start", time, 0, NULL}, error);
}

static scrim_status step(sc_program *program, double time, double seconds, scrim_error *error)
{
    return run(program, (turn){"on_tick", time, seconds, NULL}, error);
}

static scrim_status hear(sc_program *program, const scrim_sim_event *event, scrim_error *error)
{
    return run(program, (turn){"on_event", event->time, 0, event}, error);
}

static scrim_status stop(sc_program *program, bool healthy, scrim_error *error)
{
    sc_script *script = program->state;
    scrim_status status =
        healthy ? run(program, (turn){"on_stop", scrim_sim_time(program->sim), 0, NULL}, error) : SCRIM_OK;
    if (script && script->lua) {
        script->program = program;
        lua_close(script->lua);
    }
    sc_free(program->context, script, sizeof *script);
    return status;
}

const scrim_engine *scrim_engine_lua(void)
{
    static const sc_language language = {start, step, hear, stop};
    static const scrim_engine engine = {"Lua", NULL, &language};
    return &engine;
}
