/* Zip files, read as leniently as is safe: USDZ packages, and what ordinary tools make in their place. */
#ifndef SC_ZIP_H
#define SC_ZIP_H

#include "asset/assets.h"
#include "asset/catalog.h"

enum {
    SC_ZIP_LOCAL = 0x04034B50,
    SC_ZIP_CENTRAL = 0x02014B50,
    SC_ZIP_END = 0x06054B50,
    SC_ZIP_LOCAL_SIZE = 30,
    SC_ZIP_CENTRAL_SIZE = 46,
    SC_ZIP_END_SIZE = 22,
    SC_USDZ_ALIGNMENT = 64,
    SC_ZIP_UTF8 = 1 << 11 /* a flag */
};

typedef struct sc_zip_entry {
    uint64_t header; /* the offset of its local one */
    uint64_t packed_size, size;
    uint32_t crc;
    uint16_t flags, method;
} sc_zip_entry;

#define SC_ZIP_LOOKS_CUT "the package looks cut short, as it has no directory at its end"

/* Folders, names that climb out and the litter of file managers are left out. */
typedef struct sc_zip {
    scrim_context *context;
    sc_token identifier;
    sc_blob *blob;
    bool looks_cut; /* it ends after a member, with no directory */
    sc_catalog names;
    SC_VEC(sc_zip_entry) entries; /* in the order of `names` */
} sc_zip;

bool sc_zip_sniff(scrim_bytes bytes);

/* Indexes `zip->blob`; set that and the fields before it. Release the zip whatever the outcome. */
SCRIM_NODISCARD scrim_status sc_zip_read(sc_zip *zip, scrim_error *error);
void sc_zip_release(sc_zip *zip);

/* Whether every member is stored and aligned, as USDZ demands and ordinary zip tools do not. */
bool sc_zip_is_strict(const sc_zip *zip);

/* Many threads may call it at once. A stored member is borrowed from the zip's blob. */
SCRIM_NODISCARD scrim_status sc_zip_open(const sc_zip *zip, sc_token name, sc_blob **blob,
                                         scrim_error *error);

#endif
