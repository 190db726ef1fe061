# Each file in unit/ is a cmocka program. They may use internal headers, and the libraries that scrim's own
# small codecs are checked against.
find_package(PkgConfig REQUIRED)
pkg_check_modules(test_libraries REQUIRED IMPORTED_TARGET cmocka liblz4 jansson zlib expat)

add_compile_options(-O0) # they take longer to optimise than to run

file(GLOB support CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support})
target_include_directories(test_support PUBLIC . ../src)
target_compile_definitions(test_support PUBLIC _GNU_SOURCE SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(test_support PUBLIC scrim_journal scrim PkgConfig::test_libraries)

file(GLOB programs CONFIGURE_DEPENDS unit/*.c)
foreach(source IN LISTS programs)
    get_filename_component(name ${source} NAME_WE)
    add_executable(test_${name} ${source})
    target_link_libraries(test_${name} PRIVATE test_support)
    add_test(NAME ${name} COMMAND test_${name})
endforeach()

include(CheckLanguage)
check_language(CXX)
if(CMAKE_CXX_COMPILER AND NOT SCRIM_SANITIZE) # the two compilers' sanitizers may not mix
    enable_language(CXX)
    add_executable(test_from_cpp from_cpp.cpp)
    target_compile_features(test_from_cpp PRIVATE cxx_std_20)
    target_compile_options(test_from_cpp PRIVATE -pedantic-errors)
    target_link_libraries(test_from_cpp PRIVATE scrim)
    add_test(NAME from_cpp COMMAND test_from_cpp)
endif()

# What the scripts in conformance/ question.
foreach(probe pose_probe value_probe)
    add_executable(${probe} conformance/${probe}.c)
    target_link_libraries(${probe} PRIVATE scrim)
endforeach()

# What conformance/random_ops.py runs.
add_executable(op_probe conformance/op_probe.c)
target_link_libraries(op_probe PRIVATE test_support)

if(SCRIM_APP)
    add_subdirectory(command)
endif()

if(SCRIM_GRID)
    add_subdirectory(grid)
endif()

if(TARGET scrim-run AND TARGET scrim_ode AND TARGET scrim_lua)
    add_subdirectory(sim)
endif()
