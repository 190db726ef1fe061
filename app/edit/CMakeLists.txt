set(parts_found OFF)
if(TARGET scrim_journal)
    set(parts_found ON)
endif()

option(SCRIM_EDIT "Build scrim-edit (needs SCRIM_JOURNAL)" ${parts_found})
if(NOT SCRIM_EDIT)
    return()
elseif(NOT parts_found)
    message(FATAL_ERROR "SCRIM_EDIT needs SCRIM_JOURNAL (SQLite)")
endif()

# The methods and their dispatch, which every front end shares. web/ builds them for wasm too.
file(GLOB methods CONFIGURE_DEPENDS *.c)
list(FILTER methods EXCLUDE REGEX "/main\\.c$")
add_library(scrim_methods STATIC ${methods})
target_link_libraries(scrim_methods PUBLIC scrim_cli scrim_journal)
scrim_strict(scrim_methods)

add_executable(scrim-edit main.c)
set_target_properties(scrim-edit PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
target_link_libraries(scrim-edit PRIVATE scrim_methods)
scrim_strict(scrim-edit)
