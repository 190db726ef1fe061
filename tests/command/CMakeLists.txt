# Each program runs the built command, or an example, as a person would.
add_library(test_shell STATIC shell.c)
target_link_libraries(test_shell PUBLIC test_support)
target_compile_definitions(test_shell PUBLIC SCRIM="$<TARGET_FILE:scrim_command>"
    EXAMPLES="$<TARGET_FILE_DIR:list_meshes>")

foreach(name check convert explain options outputs)
    add_executable(test_command_${name} ${name}.c)
    target_link_libraries(test_command_${name} PRIVATE test_shell)
    add_dependencies(test_command_${name} scrim_command list_meshes own_entities play write_pyramid)
    add_test(NAME command_${name} COMMAND test_command_${name})
endforeach()

if(SCRIM_EDIT)
    target_sources(test_shell PRIVATE editor.c)
    foreach(name edit_documents edit_protocol edit_queries)
        add_executable(test_command_${name} ${name}.c)
        target_link_libraries(test_command_${name} PRIVATE test_shell)
        add_dependencies(test_command_${name} scrim_command scrim-edit)
        add_test(NAME command_${name} COMMAND test_command_${name})
    endforeach()
endif()
