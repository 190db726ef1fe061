# Simulating as a group of remote methods, with the engines that were built.
add_library(scrim_simulator STATIC lines.c methods.c simulator.c)
target_link_libraries(scrim_simulator PUBLIC scrim_methods PRIVATE scrim_engines)
scrim_strict(scrim_simulator)
target_link_libraries(scrim-edit PRIVATE scrim_simulator)

add_executable(scrim-run main.c bake.c plot.c record.c)
set_target_properties(scrim-run PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
target_link_libraries(scrim-run PRIVATE scrim_simulator)
scrim_strict(scrim-run)
