add_executable(list_meshes list_meshes.c)
target_link_libraries(list_meshes PRIVATE scrim::scrim)
scrim_strict(list_meshes)
