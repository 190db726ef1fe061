/* One Lua script. sandbox.c makes the state that it runs in, library.c is its `scrim` table, and script.c
 * calls its hooks. */
#ifndef SC_SCRIPT_H
#define SC_SCRIPT_H

#include <lauxlib.h>
#include <lua.h>

#include "sim/engine.h"

typedef struct sc_script {
    lua_State *lua;
    sc_program *program; /* of the call in progress */
    size_t bytes;
    uint64_t steps; /* Lua instructions in that call */
    double deadline;
    bool stopped; /* it passed a limit, and no pcall can change that */
} sc_script;

static inline sc_script *sc_script_of(lua_State *lua)
{
    return *(sc_script **)lua_getextraspace(lua);
}

/* Sets `script->lua`, to NULL on failure. */
void sc_sandbox_create(sc_script *script);

/* These may raise errors, so they run in a protected call. */
void sc_sandbox_open_libraries(lua_State *lua);
void sc_script_open_library(lua_State *lua);

/* patterns.c. Checking raises an error if the second argument could take too long to match the first. */
void sc_sandbox_keep_matcher(lua_State *lua); /* before `string.gsub` is fenced */
void sc_sandbox_check_pattern(lua_State *lua);

/* Grants the next call its time. */
void sc_sandbox_wind(sc_script *script);

/* Counts work that was done in C as so many instructions, and raises an error past a limit. */
void sc_sandbox_charge(lua_State *lua, double steps);

#endif
