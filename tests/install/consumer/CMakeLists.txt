# A stranger's project. It fetches scrim from SCRIM_URL, or else finds it installed.
cmake_minimum_required(VERSION 3.20)
project(consumer C)

if(SCRIM_URL)
    include(FetchContent)
    FetchContent_Declare(scrim GIT_REPOSITORY "${SCRIM_URL}" GIT_TAG main)
    FetchContent_MakeAvailable(scrim)
else()
    find_package(scrim 0.1 REQUIRED)
    enable_language(CXX)
    set(CMAKE_CXX_STANDARD 20)
    foreach(kind "" _shared)
        add_executable(parts${kind} parts.cpp)
        target_link_libraries(parts${kind} PRIVATE scrim::journal${kind} scrim::grid_client${kind} scrim::ode${kind}
                                                   scrim::lua${kind})
    endforeach()
    add_executable(extract_shared extract.c)
    target_link_libraries(extract_shared PRIVATE scrim::scrim_shared)
endif()

add_executable(extract extract.c)
target_link_libraries(extract PRIVATE scrim::scrim)
