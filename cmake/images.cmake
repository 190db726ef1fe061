# Image decoders. stb is compiled in. libtiff and tinyexr are loaded when an image needs them, and never linked.
find_path(SCRIM_STB_INCLUDE_DIR stb_image.h PATHS /usr/include /usr/local/include PATH_SUFFIXES stb REQUIRED)
set_source_files_properties(src/image/stb.c PROPERTIES COMPILE_OPTIONS
                            "-isystem${SCRIM_STB_INCLUDE_DIR};-fwrapv;-fno-sanitize=shift")

if(NOT WASI)
    include(CheckSymbolExists)
    set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
    check_symbol_exists(TIFFClientOpenExt tiffio.h SCRIM_HAVE_LIBTIFF)
    unset(CMAKE_TRY_COMPILE_TARGET_TYPE)
    if(SCRIM_HAVE_LIBTIFF)
        set_source_files_properties(src/image/tiff.c PROPERTIES COMPILE_DEFINITIONS SC_LIBTIFF)
    endif()
    target_link_libraries(scrim PRIVATE ${CMAKE_DL_LIBS})
endif()
