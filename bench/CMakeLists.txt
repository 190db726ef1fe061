add_executable(edits edits.c)
target_include_directories(edits PRIVATE ../src)
target_link_libraries(edits PRIVATE scrim::scrim)
scrim_strict(edits)
