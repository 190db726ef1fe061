scrim_option(SCRIM_EDIT scrim-edit "SCRIM_JOURNAL, and so SQLite" TARGET scrim_journal)
if(NOT SCRIM_EDIT)
    return()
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
