# Each C file here is a libFuzzer target, with an optional dictionary of the same name. tools/fuzz runs them.
if(NOT CMAKE_C_COMPILER_ID MATCHES Clang OR NOT SCRIM_SANITIZE)
    message(FATAL_ERROR "SCRIM_FUZZ needs clang, and sanitizers such as -DSCRIM_SANITIZE=address,undefined")
endif()

target_compile_options(scrim PRIVATE -fsanitize=fuzzer-no-link)

add_custom_target(fuzzers)
file(GLOB targets CONFIGURE_DEPENDS *.c)
foreach(source IN LISTS targets)
    get_filename_component(name ${source} NAME_WE)
    add_executable(fuzz_${name} ${source})
    target_include_directories(fuzz_${name} PRIVATE ../src)
    target_compile_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    target_link_libraries(fuzz_${name} PRIVATE scrim)
    add_dependencies(fuzzers fuzz_${name})
endforeach()
