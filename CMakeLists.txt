cmake_minimum_required(VERSION 3.20)
project(scrim VERSION 0.1.0 DESCRIPTION "A USD runtime" LANGUAGES C)

string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" top_level)
option(SCRIM_APP "Build the scrim command" ${top_level})
option(SCRIM_TESTS "Build the tests (needs cmocka)" OFF)
option(SCRIM_FUZZ "Build the fuzzers (needs clang and SCRIM_SANITIZE)" OFF)
option(SCRIM_WERROR "Treat warnings as errors" OFF)
set(SCRIM_SANITIZE "" CACHE STRING "Sanitizers for -fsanitize=, such as address,undefined")

if(top_level AND NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

include(cmake/options.cmake)

# The static library comes first, since a shared one would slow every start.
if(NOT WASI)
    find_path(SCRIM_LZ4_INCLUDE_DIR lz4.h)
    find_library(SCRIM_LZ4_LIBRARY NAMES liblz4.a lz4)
endif()
scrim_option(SCRIM_USDC_WRITER "the writer of crate files" liblz4 SCRIM_LZ4_INCLUDE_DIR AND SCRIM_LZ4_LIBRARY)

# A room includes only the rooms before it.
set(rooms base geometry image layer asset format compose stage schema scene extract protocol replay repack gltf document world patch physics check sim api)
if(WASI)
    list(REMOVE_ITEM rooms replay sim)
endif()
list(TRANSFORM rooms REPLACE ".+" "src/\\0/*.c" OUTPUT_VARIABLE patterns)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
list(FILTER sources EXCLUDE REGEX "/document/sqlite/") # a library of its own
if(NOT SCRIM_USDC_WRITER)
    list(FILTER sources EXCLUDE REGEX "/usdc/write[^/]*$")
endif()

# The standard schemas are compiled in, as the bytes of their layer.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS src/stage/schemas.usda)
file(READ src/stage/schemas.usda schemas HEX)
string(REGEX REPLACE ".." "0x\\0," schemas "${schemas}")
file(CONFIGURE OUTPUT generated/schemas.usda.inc CONTENT "${schemas}")

add_library(scrim STATIC ${sources})
add_library(scrim::scrim ALIAS scrim)
target_include_directories(scrim PUBLIC include PRIVATE src "${PROJECT_BINARY_DIR}/generated")
scrim_strict(scrim)
include(cmake/images.cmake)
if(NOT WASI)
    find_package(Threads REQUIRED)
    target_link_libraries(scrim PUBLIC Threads::Threads m)
endif()
if(SCRIM_USDC_WRITER)
    target_compile_definitions(scrim PUBLIC SCRIM_USDC_WRITER)
    target_include_directories(scrim SYSTEM PRIVATE "${SCRIM_LZ4_INCLUDE_DIR}")
    target_link_libraries(scrim PRIVATE "${SCRIM_LZ4_LIBRARY}")
endif()

if(NOT WASI)
    include(cmake/journal.cmake)
    add_subdirectory(src/grid)
    include(cmake/engines.cmake)
endif()

if(SCRIM_APP)
    add_subdirectory(app)
    add_subdirectory(examples)
    add_subdirectory(bench)
endif()

if(SCRIM_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()

if(SCRIM_FUZZ)
    add_subdirectory(fuzz)
endif()

if(top_level AND WASI)
    add_subdirectory(web)
endif()

include(cmake/install.cmake)
