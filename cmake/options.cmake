# Compiler settings for the project's own targets, and how its optional parts are declared.

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)

# Fused multiply-adds would make output bytes depend on the processor.
add_compile_options(-ffp-contract=off -fno-math-errno)

if(MINGW)
    add_compile_definitions(__USE_MINGW_ANSI_STDIO=1) # C's printf formats, and not Microsoft's
    add_compile_options(-Wno-float-conversion)        # its isfinite() sets this off
endif()

if(SCRIM_SANITIZE)
    add_compile_options(-fsanitize=${SCRIM_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
    add_link_options(-fsanitize=${SCRIM_SANITIZE})
    if(SCRIM_SANITIZE MATCHES address)
        add_compile_definitions(SC_SEPARATE_ALLOCATIONS)
    endif()
endif()

# The warnings that all source, though not the tests, must be free of.
function(scrim_strict target)
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wconversion -Wshadow -Wvla -Wmissing-prototypes)
    if(SCRIM_WERROR)
        target_compile_options(${target} PRIVATE -Werror)
    endif()
endfunction()

# Declares the option for a part, which is on by default if the condition after `needs` holds. To ask for a part
# without what it needs is an error.
function(scrim_option name part needs)
    set(found OFF)
    if(${ARGN})
        set(found ON)
    endif()
    option(${name} "Build ${part} (needs ${needs})" ${found})
    if(${name} AND NOT found)
        message(FATAL_ERROR "${name} needs ${needs}; `tools/need` installs such things on Debian")
    endif()
endfunction()

# Adds scrim::NAME, an optional library of the C files in the folders after its name.
function(scrim_library name)
    list(TRANSFORM ARGN APPEND "/*.c" OUTPUT_VARIABLE patterns)
    file(GLOB sources CONFIGURE_DEPENDS ${patterns})
    add_library(scrim_${name} STATIC ${sources})
    add_library(scrim::${name} ALIAS scrim_${name})
    target_include_directories(scrim_${name} PRIVATE "${PROJECT_SOURCE_DIR}/src")
    scrim_strict(scrim_${name})
endfunction()
