/* The journal in SQLite: a database for each file, with one table of records.
 *
 * A database stays locked for as long as it is open, and the system frees the lock when its process dies. It
 * uses a write-ahead log, so a commit is a write that the process's death cannot take back, and a power cut
 * can cost the latest commits but never the earlier ones. */
#define _GNU_SOURCE /* NOLINT: the C library's own switch, for access() and its like */

#include "scrim/journal.h"

#include <inttypes.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "asset/address.h"
#include "base/error.h"
#include "base/os_write.h"
#include "document/log.h"

enum { APPLICATION_ID = 0x7363726D /* "scrm" */, MOST_SET_ASIDE = 1000 };

typedef struct store {
    scrim_journal methods;
    scrim_context *context;
    sc_token folder;   /* of every log, or 0 to keep each beside its file */
    sc_token fallback; /* for files in folders that cannot be written, or 0 */
    bool flush_each_edit;
} store;

struct sc_log {
    const store *owner;
    const char *name;
    bool beside; /* its file, in folders that are there for it alone */
    sqlite3 *database;
    sqlite3_stmt *insert;
};

static scrim_status fail(const sc_log *log, int code, scrim_error *error)
{
    if (code == SQLITE_BUSY || code == SQLITE_LOCKED)
        return sc_fail(error, SCRIM_ERROR_CONFLICT, "%s: another process is editing this file", log->name);
    scrim_status status = code == SQLITE_NOMEM                              ? SCRIM_ERROR_MEMORY
                          : code == SQLITE_CORRUPT || code == SQLITE_NOTADB ? SCRIM_ERROR_FORMAT
                                                                            : SCRIM_ERROR_IO;
    return sc_fail(error, status, "%s: the journal failed: %s", log->name, sqlite3_errstr(code));
}

static scrim_status run(const sc_log *log, const char *sql, scrim_error *error)
{
    int code = sqlite3_exec(log->database, sql, NULL, NULL, NULL);
    return code == SQLITE_OK ? SCRIM_OK : fail(log, code, error);
}

static scrim_status ask(const sc_log *log, const char *sql, int *answer, scrim_error *error)
{
    sqlite3_stmt *statement;
    int code = sqlite3_prepare_v2(log->database, sql, -1, &statement, NULL);
    if (code == SQLITE_OK && (code = sqlite3_step(statement)) == SQLITE_ROW)
        *answer = sqlite3_column_int(statement, 0);
    sqlite3_finalize(statement);
    return code == SQLITE_ROW ? SCRIM_OK : fail(log, code, error);
}

static void close_log(sc_log *log)
{
    sqlite3_finalize(log->insert);
    sqlite3_close(log->database);
    sc_free(log->owner->context, log, sizeof *log);
}

/* Folds the write-ahead log in while the lock is held. Left to closing, that would delete a file by a name
 * which another process may have taken by then. */
static void make_single_file(const sc_log *log)
{
    (void)run(log, "PRAGMA journal_mode = OFF", NULL);
}

static void remove_log(sc_log *log)
{
    char name[SC_OS_MAX_NAME + 8];
    make_single_file(log);
    snprintf(name, sizeof name, "%s-wal", log->name);
    unlink(name); /* still there if the disk is full */
    unlink(log->name);
    for (int level = 0; log->beside && level < 2; level++) {
        *strrchr(name, '/') = '\0';
        rmdir(name); /* unless it holds more */
    }
    close_log(log);
}

static void set_log_aside(sc_log *log, scrim_error *error)
{
    char name[SC_OS_MAX_NAME + 32], ahead[SC_OS_MAX_NAME + 8], its_ahead[sizeof name + 8];
    unsigned number = 0;
    do
        snprintf(name, sizeof name, "%s.unusable-%u", log->name, ++number);
    while (sc_os_exists(name) && number < MOST_SET_ASIDE);
    make_single_file(log);
    snprintf(ahead, sizeof ahead, "%s-wal", log->name);
    snprintf(its_ahead, sizeof its_ahead, "%s-wal", name);
    rename(ahead, its_ahead);
    if (rename(log->name, name) == 0 && error) {
        scrim_error cause = *error;
        sc_fail(error, cause.status, "%s; the journal is kept as %s", cause.message, name);
    }
    close_log(log);
}

static scrim_status check_version(const sc_log *log, int *version, scrim_error *error)
{
    int application = 0, moved = 0;
    SC_TRY(ask(log, "PRAGMA user_version", version, error));
    SC_TRY(ask(log, "PRAGMA application_id", &application, error));
    sqlite3_file_control(log->database, "main", SQLITE_FCNTL_HAS_MOVED, &moved);
    if (moved) /* its last holder deleted it just before we had the lock */
        return fail(log, SQLITE_BUSY, error);
    if (*version > SC_LOG_VERSION)
        return sc_fail(error, SCRIM_ERROR_CONFLICT,
                       "%s: the journal has format version %d, but this scrim knows only up to %d; open the "
                       "file with a newer scrim, or move the journal away",
                       log->name, *version, SC_LOG_VERSION);
    return *version && application != APPLICATION_ID ? fail(log, SQLITE_NOTADB, error) : SCRIM_OK;
}

static const char *usual_flushing(const sc_log *log)
{
    return log->owner->flush_each_edit ? "PRAGMA synchronous = FULL" : "PRAGMA synchronous = NORMAL";
}

static scrim_status create_table(const sc_log *log, scrim_error *error)
{
    char sql[512];
    snprintf(sql, sizeof sql,
             "BEGIN; CREATE TABLE records (id INTEGER PRIMARY KEY, kind INTEGER, layer INTEGER, "
             "generation INTEGER, count INTEGER, digest_low INTEGER, digest_high INTEGER, label BLOB, "
             "ops BLOB, forward BLOB, inverse BLOB); "
             "PRAGMA application_id = %d; PRAGMA user_version = %d; COMMIT",
             APPLICATION_ID, SC_LOG_VERSION);
    return run(log, sql, error);
}

static scrim_status start(sc_log *log, bool create, scrim_error *error)
{
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX | (create ? SQLITE_OPEN_CREATE : 0), version = 0;
    int code = sqlite3_open_v2(log->name, &log->database, flags, NULL);
    if (code != SQLITE_OK)
        return fail(log, code, error);
    SC_TRY(run(log, "PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; ROLLBACK", error));
    SC_TRY(check_version(log, &version, error));
    SC_TRY(run(log, usual_flushing(log), error));
    SC_TRY(run(log, "PRAGMA cache_size = -256; PRAGMA journal_mode = WAL", error));
    if (!version)
        SC_TRY(create_table(log, error));
    code =
        sqlite3_prepare_v2(log->database, "INSERT INTO records VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                           -1, &log->insert, NULL);
    return code == SQLITE_OK ? SCRIM_OK : fail(log, code == SQLITE_ERROR ? SQLITE_CORRUPT : code, error);
}

/* In a folder that all files share, or with none, beside the file. */
static const char *log_name(const store *self, sc_token shared, const char *file)
{
    sc_str path = sc_str_from(file), name = sc_address_name(path);
    sc_text out;
    sc_text_init(&out, self->context);
    if (shared)
        sc_text_format(&out, "%s/%.200s-%016" PRIx64 ".sqlite", sc_token_text(self->context, shared),
                       name.data, sc_hash_bytes(0, path.data, path.size));
    else
        sc_text_format(&out, "%.*s.lunco/journal/%.220s.sqlite", (int)(path.size - name.size), file,
                       name.data);
    return sc_token_text(self->context, sc_text_finish_token(&out));
}

static bool can_make(const char *name, scrim_error *error)
{
    char folder[SC_OS_MAX_NAME];
    snprintf(folder, sizeof folder, "%.*s", SC_STR_ARGS(sc_address_folder(sc_str_from(name))));
    if (sc_os_make_folder_for(name, error) != SCRIM_OK)
        return false;
    if (access(folder, W_OK) == 0)
        return true;
    sc_fail(error, SCRIM_ERROR_IO, "%s: the journal cannot be written there", folder);
    return false;
}

static scrim_status open_log(scrim_journal *journal, const char *file, bool create, sc_log **log,
                             scrim_error *error)
{
    const store *self = (const store *)journal;
    unsigned mark = sc_mark(self->context);
    const char *first = log_name(self, self->folder, file), *name = first;
    const char *second = self->fallback ? log_name(self, self->fallback, file) : first;
    *log = NULL;
    SC_TRY(sc_check(self->context, mark, SCRIM_OK, error));
    if (!sc_os_exists(first) && sc_os_exists(second))
        name = second;
    if (!sc_os_exists(name) && !create)
        return SCRIM_OK;
    if (!sc_os_exists(name) && !can_make(name, error) && !can_make(name = second, error))
        return SCRIM_ERROR_IO;

    sc_log *made = sc_alloc(self->context, sizeof *made);
    if (!made)
        return sc_check(self->context, mark, SCRIM_ERROR_MEMORY, error);
    *made = (sc_log){.owner = self, .name = name, .beside = name == first && !self->folder};
    scrim_status status = start(made, create, error);
    if (status == SCRIM_OK)
        *log = made;
    else if (status == SCRIM_ERROR_FORMAT)
        set_log_aside(made, error);
    else
        close_log(made);
    return status;
}

static scrim_status read_log(sc_log *log, sc_record_visitor visit, void *user, scrim_error *error)
{
    sqlite3_stmt *rows;
    scrim_status status = SCRIM_OK;
    int code = sqlite3_prepare_v2(log->database, "SELECT * FROM records ORDER BY id", -1, &rows, NULL);
    while (rows && status == SCRIM_OK && (code = sqlite3_step(rows)) == SQLITE_ROW) {
        uint64_t numbers[6];
        sc_str texts[4];
        for (int i = 0; i < 6; i++)
            numbers[i] = (uint64_t)sqlite3_column_int64(rows, 1 + i);
        for (int i = 0; i < 4; i++) {
            const char *data = sqlite3_column_blob(rows, 7 + i);
            texts[i] = data ? (sc_str){data, (size_t)sqlite3_column_bytes(rows, 7 + i)} : SC_STR("");
        }
        sc_record record = {(sc_record_kind)numbers[0],
                            (scrim_edit_layer)numbers[1],
                            numbers[2],
                            numbers[3],
                            {numbers[4], numbers[5]},
                            texts[0],
                            texts[1],
                            texts[2],
                            texts[3]};
        status = visit(user, &record, error);
    }
    sqlite3_finalize(rows);
    return status != SCRIM_OK || code == SQLITE_DONE ? status : fail(log, code, error);
}

static scrim_status insert(sc_log *log, const sc_record *record, scrim_error *error)
{
    const uint64_t numbers[] = {record->kind,  record->layer,      record->generation,
                                record->count, record->digest.low, record->digest.high};
    const sc_str texts[] = {record->label, record->ops, record->forward, record->inverse};
    int code = SQLITE_OK;
    for (int i = 0; i < 6; i++)
        sqlite3_bind_int64(log->insert, 1 + i, (sqlite3_int64)numbers[i]);
    for (int i = 0; i < 4 && code == SQLITE_OK; i++)
        code = sqlite3_bind_blob64(log->insert, 7 + i, texts[i].data, texts[i].size, SQLITE_STATIC);
    if (code == SQLITE_OK)
        code = sqlite3_step(log->insert);
    sqlite3_reset(log->insert);
    sqlite3_clear_bindings(log->insert);
    return code == SQLITE_DONE ? SCRIM_OK : fail(log, code, error);
}

static scrim_status append(sc_log *log, const sc_record *record, scrim_error *error)
{
    if (record->kind != SC_RECORD_SAVING)
        return insert(log, record, error);
    SC_TRY(run(log, "PRAGMA synchronous = FULL", error));
    scrim_status status = insert(log, record, error);
    (void)run(log, usual_flushing(log), NULL);
    return status;
}

static scrim_status replace(sc_log *log, const sc_record *records, size_t count, scrim_error *error)
{
    scrim_status status = run(log, "BEGIN; DELETE FROM records", error);
    for (size_t i = 0; i < count && status == SCRIM_OK; i++)
        status = insert(log, &records[i], error);
    if (status == SCRIM_OK)
        status = run(log, "COMMIT", error);
    if (!sqlite3_get_autocommit(log->database))
        (void)run(log, "ROLLBACK", NULL);
    return status;
}

/* Where the XDG convention keeps a user's state. */
static sc_token state_folder(scrim_context *context)
{
    const char *state = getenv("XDG_STATE_HOME"), *home = getenv("HOME");
    if (state && state[0] == '/')
        return sc_token_join(context, sc_str_from(state), SC_STR("/scrim/journal"));
    if (home && home[0] == '/')
        return sc_token_join(context, sc_str_from(home), SC_STR("/.local/state/scrim/journal"));
    return 0;
}

scrim_status scrim_journal_create(scrim_context *context, const scrim_journal_options *options,
                                  scrim_journal **journal, scrim_error *error)
{
    if (journal)
        *journal = NULL;
    if (!context || !journal)
        return sc_fail(error, SCRIM_ERROR_ARGUMENT, "scrim_journal_create needs a context and a result");
    unsigned mark = sc_mark(context);
    scrim_journal_options given;
    SC_TRY(SC_COPY_SIZED(scrim_journal_options, &given, options, error));
    store made = {{open_log, read_log, append, replace, close_log, remove_log, set_log_aside},
                  context,
                  .flush_each_edit = given.flush_each_edit};
    char working[SC_OS_MAX_NAME];
    if (!sc_os_working_directory(working, sizeof working))
        working[0] = '\0';
    if (given.folder)
        made.folder = sc_address_join(context, sc_str_from(working), sc_str_from(given.folder));
    else
        made.fallback = state_folder(context);
    SC_TRY(sc_check(context, mark, SCRIM_OK, error));
    store *self = sc_alloc(context, sizeof made);
    if (!self)
        return sc_check(context, mark, SCRIM_ERROR_MEMORY, error);
    *self = made;
    *journal = &self->methods;
    return SCRIM_OK;
}

void scrim_journal_release(scrim_journal *journal)
{
    if (journal)
        sc_free(((store *)journal)->context, journal, sizeof(store));
}
