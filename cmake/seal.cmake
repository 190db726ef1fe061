# Joins ARCHIVE into one OBJECT whose only global symbols are its public functions.
#
# An optional part also calls the internals of the archives BENEATH it, which are sealed away from it in turn,
# so it takes a private copy of those it needs. That is sound because the library has no mutable globals.
execute_process(COMMAND "${NM}" -g --defined-only -P "${ARCHIVE}" OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "\nscrim_[a-z0-9_]+ " public "${symbols}")
if(NOT public)
    message(FATAL_ERROR "${ARCHIVE} has no public function")
endif()
list(TRANSFORM public STRIP)
list(TRANSFORM public PREPEND --keep-global-symbol=)

# --unique keeps each file's code apart, so that a program's --gc-sections can still drop it.
execute_process(COMMAND "${CC}" -r -nostdlib -o "${OBJECT}.whole" -Wl,--unique=.text,--unique=.rodata
                        -Wl,--whole-archive "${ARCHIVE}" -Wl,--no-whole-archive,--start-group ${BENEATH} -Wl,--end-group
                COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND "${OBJCOPY}" ${public} "${OBJECT}.whole" "${OBJECT}" COMMAND_ERROR_IS_FATAL ANY)
file(REMOVE "${OBJECT}.whole")
