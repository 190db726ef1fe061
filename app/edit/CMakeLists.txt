set(parts_found OFF)
if(TARGET scrim_journal AND TARGET scrim_op_json)
    set(parts_found ON)
endif()

option(SCRIM_EDIT "Build scrim-edit (needs SCRIM_JOURNAL and SCRIM_OP_JSON)" ${parts_found})
if(NOT SCRIM_EDIT)
    return()
elseif(NOT parts_found)
    message(FATAL_ERROR "SCRIM_EDIT needs SCRIM_JOURNAL (SQLite) and SCRIM_OP_JSON (jansson)")
endif()

# The methods and their dispatch, which every front end shares.
add_library(scrim_methods STATIC catalogue.c changes.c dispatch.c documents.c entities.c parameters.c prims.c
            results.c service.c twins.c world.c)
target_link_libraries(scrim_methods PUBLIC scrim_cli scrim_journal scrim_op_json)
scrim_strict(scrim_methods)

add_executable(scrim-edit main.c)
set_target_properties(scrim-edit PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
target_link_libraries(scrim-edit PRIVATE scrim_methods)
scrim_strict(scrim-edit)
