#include "asset/blob.h"

struct sc_blob {
    scrim_context *context;
    atomic_uint references;
    scrim_bytes bytes;
    sc_os_file file; /* empty if the bytes are borrowed */
    sc_blob *owner;  /* never has an owner itself */
};

sc_blob *sc_blob_borrow(scrim_context *context, sc_blob *owner, scrim_bytes bytes)
{
    sc_blob *blob = sc_alloc_zeroed(context, sizeof *blob);
    if (!blob)
        return NULL;
    blob->context = context;
    atomic_init(&blob->references, 1);
    blob->bytes = bytes;
    blob->owner = owner && owner->owner ? owner->owner : owner;
    if (blob->owner)
        atomic_fetch_add(&blob->owner->references, 1);
    return blob;
}

sc_blob *sc_blob_own(scrim_context *context, sc_os_file file)
{
    sc_blob *blob = sc_blob_borrow(context, NULL, file.bytes);
    if (blob)
        blob->file = file;
    else
        sc_os_close(context, &file);
    return blob;
}

scrim_bytes sc_blob_bytes(const sc_blob *blob)
{
    return blob->bytes;
}

void sc_blob_release(sc_blob *blob)
{
    while (blob && atomic_fetch_sub(&blob->references, 1) == 1) {
        sc_blob *owner = blob->owner;
        sc_os_close(blob->context, &blob->file);
        sc_free(blob->context, blob, sizeof *blob);
        blob = owner;
    }
}

void sc_blob_evict(const sc_blob *blob, scrim_bytes part)
{
    sc_os_evict(blob->owner ? &blob->owner->file : &blob->file, part);
}
