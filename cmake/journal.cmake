# The journal is a target of its own, so that only an embedder who uses it links SQLite.
find_path(SCRIM_JOURNAL_INCLUDE_DIR sqlite3.h)
find_library(SCRIM_JOURNAL_LIBRARY sqlite3)
scrim_option(SCRIM_JOURNAL "the journal of unsaved edits" SQLite SCRIM_JOURNAL_INCLUDE_DIR AND SCRIM_JOURNAL_LIBRARY)
if(SCRIM_JOURNAL)
    scrim_library(journal src/document/sqlite)
    target_include_directories(scrim_journal SYSTEM PUBLIC "${SCRIM_JOURNAL_INCLUDE_DIR}")
    target_link_libraries(scrim_journal PUBLIC scrim "${SCRIM_JOURNAL_LIBRARY}")
endif()
