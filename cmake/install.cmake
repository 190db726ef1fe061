# `cmake --install` and CPack; see docs/install.md. What only an installation needs is in the target
# `distribution`, which installing builds and an ordinary build leaves out.
set(can_install OFF)
if(top_level AND CMAKE_EXECUTABLE_FORMAT STREQUAL ELF AND NOT WASI AND NOT SCRIM_SANITIZE)
    set(can_install ON)
endif()
option(SCRIM_INSTALL "Add the rules that install and package (needs ELF and binutils)" ${can_install})
if(NOT SCRIM_INSTALL)
    return()
endif()

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
set(staging "${PROJECT_BINARY_DIR}/distribution")
add_custom_target(distribution)
install(CODE "execute_process(COMMAND \"${CMAKE_COMMAND}\" --build \"${PROJECT_BINARY_DIR}\" --target distribution
                              OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY)")

# Appends scrim's libraries that `target` stands on to `inner`, and linker flags for the others to `outer`.
function(scrim_dependencies target)
    get_property(linked TARGET ${target} PROPERTY LINK_LIBRARIES)
    if(target MATCHES "::")
        get_property(linked TARGET ${target} PROPERTY INTERFACE_LINK_LIBRARIES)
    endif()
    foreach(item IN LISTS linked)
        if(TARGET "${item}")
            if(NOT item MATCHES "::")
                list(APPEND inner ${item})
            endif()
            scrim_dependencies(${item})
        elseif(item MATCHES "^(/.*)/lib([^/]+)\\.(a|so)$")
            if(NOT CMAKE_MATCH_1 IN_LIST CMAKE_C_IMPLICIT_LINK_DIRECTORIES)
                list(APPEND outer -L${CMAKE_MATCH_1})
            endif()
            list(APPEND outer -l${CMAKE_MATCH_2})
        elseif(item MATCHES "^[a-z]")
            list(APPEND outer -l${item})
        elseif(item MATCHES "^-")
            list(APPEND outer ${item})
        endif()
    endforeach()
    set(inner ${inner} PARENT_SCOPE)
    set(outer ${outer} PARENT_SCOPE)
endfunction()

# Installs a library as scrim::NAME and scrim::NAME_shared. Both are made from one sealed object (see
# seal.cmake), so nothing is compiled twice.
function(scrim_install_library target)
    string(REGEX REPLACE "^scrim_" "" name ${target})
    set(inner "")
    set(outer "")
    scrim_dependencies(${target})
    list(REMOVE_DUPLICATES inner)
    list(REMOVE_DUPLICATES outer)
    set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
    target_compile_options(${target} PRIVATE -fno-semantic-interposition)

    set(object "${staging}/${target}.o")
    list(TRANSFORM inner REPLACE ".+" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE archives)
    add_custom_command(OUTPUT "${object}" VERBATIM DEPENDS ${target} ${inner} cmake/seal.cmake
        COMMAND "${CMAKE_COMMAND}" "-DCC=${CMAKE_C_COMPILER}" "-DNM=${CMAKE_NM}" "-DOBJCOPY=${CMAKE_OBJCOPY}"
                "-DARCHIVE=$<TARGET_FILE:${target}>" "-DBENEATH=${archives}" "-DOBJECT=${object}"
                -P "${PROJECT_SOURCE_DIR}/cmake/seal.cmake")

    foreach(kind STATIC SHARED)
        set(library ${target}_${kind})
        add_library(${library} ${kind} EXCLUDE_FROM_ALL "${object}")
        set_target_properties(${library} PROPERTIES OUTPUT_NAME ${target} LINKER_LANGUAGE C SKIP_BUILD_RPATH ON
                              ARCHIVE_OUTPUT_DIRECTORY "${staging}" LIBRARY_OUTPUT_DIRECTORY "${staging}")
        target_include_directories(${library} INTERFACE $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
        list(TRANSFORM inner APPEND _${kind} OUTPUT_VARIABLE beneath)
        target_link_libraries(${library} PUBLIC ${beneath} PRIVATE ${outer})
        add_dependencies(distribution ${library})
        install(TARGETS ${library} EXPORT scrim)
    endforeach()
    set_target_properties(${target}_STATIC PROPERTIES EXPORT_NAME ${name})
    set_target_properties(${target}_SHARED PROPERTIES EXPORT_NAME ${name}_shared VERSION ${PROJECT_VERSION}
                          SOVERSION ${PROJECT_VERSION_MAJOR} INSTALL_RPATH $ORIGIN BUILD_WITH_INSTALL_RPATH ON)
    target_link_options(${target}_SHARED PRIVATE LINKER:--as-needed,--gc-sections,--no-undefined)
    add_dependencies(${target}_SHARED ${target}_STATIC) # or both would seal at once

    file(RELATIVE_PATH to_headers "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
    list(TRANSFORM inner APPEND " = ${PROJECT_VERSION}")
    list(JOIN inner ", " requires)
    list(JOIN outer " " private)
    configure_file(cmake/scrim.pc.in "${staging}/${target}.pc" @ONLY)
    install(FILES "${staging}/${target}.pc" DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

foreach(part "" _journal _grid _grid_usd _grid_client _ode _lua _modelica _python)
    if(TARGET scrim${part})
        scrim_install_library(scrim${part})
    endif()
endforeach()
install(DIRECTORY include/scrim TYPE INCLUDE)
install(EXPORT scrim NAMESPACE scrim:: FILE scrim-config.cmake DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/scrim)
write_basic_package_version_file("${staging}/scrim-config-version.cmake" COMPATIBILITY SameMajorVersion)
install(FILES "${staging}/scrim-config-version.cmake" DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/scrim)
install(FILES LICENSE TYPE DOC RENAME copyright)
# The pages link to each other, so they lie as they do in the source.
install(FILES README.md LICENSE TYPE DOC)
install(FILES web/package/README.md DESTINATION ${CMAKE_INSTALL_DOCDIR}/web/package)
install(DIRECTORY docs examples TYPE DOC USE_SOURCE_PERMISSIONS PATTERN CMakeLists.txt EXCLUDE)

# Appends the programs that `folder` and those below it build to `programs`.
function(scrim_find_programs folder)
    get_property(targets DIRECTORY "${folder}" PROPERTY BUILDSYSTEM_TARGETS)
    foreach(target IN LISTS targets)
        get_property(type TARGET ${target} PROPERTY TYPE)
        if(type STREQUAL EXECUTABLE)
            list(APPEND programs ${target})
        endif()
    endforeach()
    get_property(folders DIRECTORY "${folder}" PROPERTY SUBDIRECTORIES)
    foreach(below IN LISTS folders)
        scrim_find_programs("${below}")
    endforeach()
    set(programs ${programs} PARENT_SCOPE)
endfunction()

# The programs and the page lie together as they do in build/, since each looks for the others beside itself.
# Only a link to `scrim` is on the PATH.
if(SCRIM_APP)
    set(programs "")
    scrim_find_programs(app)
    set(home ${CMAKE_INSTALL_LIBEXECDIR}/scrim)
    add_dependencies(distribution ${programs})
    install(TARGETS ${programs} DESTINATION ${home})
    install(DIRECTORY "${PROJECT_BINARY_DIR}/view" DESTINATION ${home} OPTIONAL)
    install(CODE "if(NOT EXISTS \"${PROJECT_BINARY_DIR}/view/page.js\")
                      message(STATUS \"Leaving out the viewer's page, which `make install` would build\")
                  endif()")
    file(RELATIVE_PATH link "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBEXECDIR}/scrim/scrim")
    file(CREATE_LINK "${link}" "${staging}/scrim" SYMBOLIC)
    install(FILES "${staging}/scrim" TYPE BIN)
endif()

# These come from running the command.
if(SCRIM_APP AND NOT CMAKE_CROSSCOMPILING)
    add_custom_command(OUTPUT "${staging}/scrim.1" "${staging}/scrim.bash" "${staging}/_scrim" VERBATIM
        COMMAND "${PROJECT_SOURCE_DIR}/tools/manual/write" $<TARGET_FILE:scrim_command> "${staging}"
        DEPENDS ${programs} tools/manual/write tools/manual/commands tools/manual/man.awk tools/manual/bash.awk
                tools/manual/zsh.awk)
    add_custom_target(manual DEPENDS "${staging}/scrim.1")
    add_dependencies(distribution manual)
    install(FILES "${staging}/scrim.1" DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
    install(FILES "${staging}/scrim.bash" DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME scrim)
    install(FILES "${staging}/_scrim" DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions)
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The scrim authors" CACHE STRING "The package's maintainer, as Name <address>")
set(CPACK_PACKAGE_DESCRIPTION "Reads, composes, checks, converts, shows and edits Universal Scene Description files.
This package has the command, the C libraries and their headers.")
set(CPACK_PACKAGE_DIRECTORY "${PROJECT_BINARY_DIR}")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "liblz4-dev, libtiff6, libtinyexr1d")
include(CPack)
