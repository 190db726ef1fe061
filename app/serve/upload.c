/* Files that clients send, in pieces. Each gathers under a hidden name beside its place, and is renamed at
 * the end. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "asset/address.h"
#include "base/base64.h"
#include "base/hash.h"
#include "base/os_write.h"
#include "output.h"
#include "server.h"

#define MOST_FILE_BYTES (UINT64_C(4) << 30)

typedef struct upload {
    const char *path; /* as it was given */
    char real[SC_OS_MAX_NAME], temporary[SC_OS_MAX_NAME + 64];
    uint64_t offset;
    sc_str piece;
} upload;

static scrim_status decode(edit_call *call, sc_str *bytes)
{
    sc_str text = sc_str_from(edit_string(call, "data"));
    while (sc_str_ends(text, SC_STR("=")))
        text.size--;
    char *out = sc_arena_alloc(&call->arena, text.size);
    if (!out)
        return sc_fail(&call->error, SCRIM_ERROR_MEMORY, "out of memory");
    size_t size = 0, at = 0;
    unsigned bits = 0;
    for (int digit; at < text.size && (digit = sc_base64_digit(text.data[at])) >= 0; at++) {
        bits = (bits & 0x3F) << 6 | (unsigned)digit;
        if (at % 4)
            out[size++] = (char)(bits >> (6 - at % 4 * 2));
    }
    *bytes = (sc_str){out, size};
    if (at < text.size || at % 4 == 1)
        return sc_fail(&call->error, SCRIM_ERROR_FORMAT, "`data` is not base 64, at byte %zu", at);
    return SCRIM_OK;
}

static scrim_status fail_to_write(const upload *u, int cause, scrim_error *error)
{
    return sc_fail(error, SCRIM_ERROR_IO, "%s: cannot be written: %s", u->path, strerror(cause));
}

static scrim_status append(const upload *u, bool last, scrim_error *error)
{
    struct stat info;
    if (!u->offset)
        unlink(u->temporary);
    else if (lstat(u->temporary, &info) != 0 || (uint64_t)info.st_size != u->offset)
        return sc_fail(error, SCRIM_ERROR_ARGUMENT, "%s: `offset` is not where the last piece ended",
                       u->path);
    int flags = O_WRONLY | O_APPEND | O_NOFOLLOW | O_CLOEXEC | (u->offset ? 0 : O_CREAT | O_EXCL);
    app_output file = {.descriptor = open(u->temporary, flags, 0666)};
    if (file.descriptor < 0)
        return fail_to_write(u, errno, error);
    if (app_output_writer(&file).write(&file, u->piece.data, u->piece.size) && last &&
        fsync(file.descriptor) != 0)
        file.failure = errno;
    close(file.descriptor);
    if (last && !file.failure && rename(u->temporary, u->real) != 0)
        file.failure = errno;
    if (!file.failure)
        return SCRIM_OK;
    unlink(u->temporary);
    return fail_to_write(u, file.failure, error);
}

static scrim_status remember(edit_call *call, const char *temporary)
{
    scrim_context *context = call->service->context;
    sc_token name = sc_token_from(context, sc_str_from(temporary));
    return name && SC_PUSH(context, &serve_peer_of(call)->uploads, name)
               ? SCRIM_OK
               : sc_fail(&call->error, SCRIM_ERROR_MEMORY, "out of memory");
}

static scrim_status take_piece(edit_call *call)
{
    serve_server *server = call->state;
    upload u = {.path = edit_string(call, "path"), .offset = edit_count(call, "offset", 0)};
    bool more = edit_bool(call, "more");
    SC_TRY(serve_place_visible(server->folder, u.path, u.real, &call->error));
    if (sc_os_exists(u.real) && !(edit_bool(call, "overwrite") && sc_os_is_file(u.real)))
        return sc_fail(&call->error, SCRIM_ERROR_CONFLICT, "%s: it exists already%s", u.path,
                       sc_os_is_file(u.real) ? "; ask to overwrite it" : ", and is no file");
    SC_TRY(decode(call, &u.piece));
    if (u.offset > MOST_FILE_BYTES - u.piece.size)
        return sc_fail(&call->error, SCRIM_ERROR_LIMIT, "%s: an upload may have 4 GiB at most", u.path);
    snprintf(u.temporary, sizeof u.temporary, "%.*s/.upload-%s-%" PRIx64,
             SC_STR_ARGS(sc_address_folder(sc_str_from(u.real))), server->run,
             sc_hash_bytes(serve_peer_of(call)->id, u.real, strlen(u.real)));
    if (!u.offset && more)
        SC_TRY(remember(call, u.temporary));
    SC_TRY(sc_os_make_folder_for(u.real, &call->error));
    SC_TRY(append(&u, !more, &call->error));
    edit_put_count(&call->result, "size", u.offset + u.piece.size);
    return SCRIM_OK;
}

void serve_abandon_uploads(serve_peer *peer)
{
    scrim_context *context = peer->client.service->context;
    for (size_t i = 0; i < peer->uploads.count; i++)
        unlink(sc_token_text(context, peer->uploads.data[i]));
    SC_VEC_FREE(context, &peer->uploads);
}

/* clang-format off */
const edit_method serve_upload_methods[] = {
    {"file.upload", take_piece, EDIT_WRITES, "Writes a file in the folder, whole or not at all.", "size, so far.",
     {EDIT_NEEDS("path", STRING, "From the folder. Missing folders are made."),
      EDIT_NEEDS("data", STRING, "The file or a piece of it, in base 64."),
      EDIT_TAKES("offset", COUNT, "The bytes sent before this piece."),
      EDIT_TAKES("more", BOOL, "Another piece follows."),
      EDIT_TAKES("overwrite", BOOL, "Replace a file that exists.")}},
    {0}};
/* clang-format on */
