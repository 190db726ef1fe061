scrim_option(SCRIM_VIEW "scrim-view, scrim-serve and scrim-mcp" "civetweb and SCRIM_EDIT"
             CIVETWEB_INCLUDE_DIR AND CIVETWEB_LIBRARY AND SCRIM_EDIT)
if(NOT SCRIM_VIEW)
    return()
endif()

find_package(Threads REQUIRED)
add_library(scrim_server STATIC browser.c fence.c files.c guard.c http.c peers.c server.c session.c sockets.c
            upload.c viewport.c)
target_include_directories(scrim_server SYSTEM PUBLIC ${CIVETWEB_INCLUDE_DIR})
target_link_libraries(scrim_server PUBLIC scrim_simulator ${CIVETWEB_LIBRARY} Threads::Threads)
scrim_strict(scrim_server)

add_executable(scrim-view view.c)
add_executable(scrim-serve serve.c)
add_executable(scrim-mcp ../mcp/editor.c ../mcp/main.c ../mcp/protocol.c ../mcp/tools.c)
foreach(program scrim-view scrim-serve scrim-mcp)
    set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
    target_link_libraries(${program} PRIVATE scrim_server)
    scrim_strict(${program})
endforeach()
