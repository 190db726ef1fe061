# What `scrim` and its sibling programs share.
add_library(scrim_cli STATIC explain_property.c flags.c opinion.c options.c output.c run.c wording.c)
target_include_directories(scrim_cli PUBLIC . ../src)
target_compile_definitions(scrim_cli PUBLIC _XOPEN_SOURCE=700)
target_link_libraries(scrim_cli PUBLIC scrim)
scrim_strict(scrim_cli)

add_executable(scrim_command main.c cat.c check.c convert.c convert_batch.c convert_inputs.c convert_names.c
    explain.c extract.c heap.c info.c tree.c)
set_target_properties(scrim_command PROPERTIES OUTPUT_NAME scrim RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
target_link_libraries(scrim_command PRIVATE scrim_cli)
scrim_strict(scrim_command)

find_path(CIVETWEB_INCLUDE_DIR civetweb.h)
find_library(CIVETWEB_LIBRARY civetweb)

add_subdirectory(grid)
add_subdirectory(edit)
if(SCRIM_EDIT)
    add_subdirectory(sim)
endif()
add_subdirectory(serve)
