#include "grid/usd/j2k.h"

#include <openjpeg.h>

#include "grid/grid.h"

enum { MOST_HALVINGS = 5, STREAM_BUFFER = 1 << 16 };

typedef struct source {
    scrim_bytes file;
    size_t at;
    scrim_error cause; /* OpenJPEG's first complaint */
} source;

static OPJ_SIZE_T read_bytes(void *buffer, OPJ_SIZE_T size, void *user)
{
    source *s = user;
    size = SC_MIN(size, s->file.size - s->at);
    memcpy(buffer, (const char *)s->file.data + s->at, size);
    s->at += size;
    return size ? size : (OPJ_SIZE_T)-1;
}

static OPJ_BOOL seek_to(OPJ_OFF_T offset, void *user)
{
    source *s = user;
    if (offset < 0 || (uint64_t)offset > s->file.size)
        return OPJ_FALSE;
    s->at = (size_t)offset;
    return OPJ_TRUE;
}

static OPJ_OFF_T skip_bytes(OPJ_OFF_T count, void *user)
{
    return seek_to((OPJ_OFF_T)((source *)user)->at + count, user) ? count : -1;
}

static void note_cause(const char *message, void *user)
{
    source *s = user;
    if (!s->cause.status)
        sc_fail(&s->cause, SCRIM_ERROR_FORMAT, ": %.*s", (int)strcspn(message, "\n"), message);
}

static bool is_whole(const opj_image_t *image)
{
    for (const opj_image_comp_t *c = image->comps; c < image->comps + image->numcomps; c++)
        if (!c->data || c->w != image->comps->w || c->h != image->comps->h)
            return false;
    return true;
}

/* One or two channels are grey, and grey with alpha. */
static bool interleave(sc_arena *arena, const opj_image_t *image, sc_pixels *pixels)
{
    if (!sc_pixels_create(arena, image->comps->w, image->comps->h, pixels))
        return false;
    size_t count = sc_pixel_count(pixels);
    memset(pixels->rgba, 0xFF, count * sizeof *pixels->rgba);
    for (uint32_t k = 0; k < 4; k++) {
        uint32_t from = image->numcomps > 2 ? k : k / 3;
        if (from >= image->numcomps)
            continue;
        const OPJ_INT32 *samples = image->comps[from].data, most = (1 << image->comps[from].prec) - 1;
        for (size_t i = 0; i < count; i++)
            pixels->rgba[i][k] = (uint8_t)(most == 255 ? samples[i] : (samples[i] * 255 + most / 2) / most);
    }
    return true;
}

static bool decode(opj_codec_t *codec, opj_stream_t *stream, source *s, opj_image_t **image)
{
    opj_dparameters_t parameters;
    opj_set_default_decoder_parameters(&parameters);
    opj_set_error_handler(codec, note_cause, s);
    opj_stream_set_user_data(stream, s, NULL);
    opj_stream_set_user_data_length(stream, s->file.size);
    opj_stream_set_read_function(stream, read_bytes);
    opj_stream_set_skip_function(stream, skip_bytes);
    opj_stream_set_seek_function(stream, seek_to);
    return opj_setup_decoder(codec, &parameters) && opj_read_header(stream, codec, image) &&
           opj_decode(codec, stream, *image) && opj_end_decompress(codec, stream) && is_whole(*image);
}

scrim_status sc_j2k_decode(sc_arena *arena, scrim_bytes file, sc_pixels *pixels, scrim_error *error)
{
    SC_TRY(sc_j2k_check(arena->context, file, error));
    source s = {.file = file};
    opj_codec_t *codec = opj_create_decompress(OPJ_CODEC_J2K);
    opj_stream_t *stream = opj_stream_create(STREAM_BUFFER, OPJ_TRUE);
    opj_image_t *image = NULL;
    scrim_status status = SCRIM_OK;
    if (codec && stream && !decode(codec, stream, &s, &image))
        status = sc_fail(error, SCRIM_ERROR_FORMAT, "the JPEG 2000 data is damaged%s", s.cause.message);
    else if (!image || !interleave(arena, image, pixels))
        status = sc_grid_no_memory(arena->context, error);
    opj_image_destroy(image);
    opj_stream_destroy(stream);
    opj_destroy_codec(codec);
    return status;
}

static OPJ_SIZE_T write_bytes(void *buffer, OPJ_SIZE_T size, void *user)
{
    sc_text *out = user;
    sc_text_add(out, (sc_str){buffer, size});
    return out->status == SCRIM_OK ? size : (OPJ_SIZE_T)-1;
}

static opj_image_t *separate(const sc_pixels *pixels)
{
    size_t count = sc_pixel_count(pixels), opaque = 0;
    while (opaque < count && pixels->rgba[opaque][3] == 255)
        opaque++;
    opj_image_cmptparm_t each = {.dx = 1, .dy = 1, .w = pixels->width, .h = pixels->height, .prec = 8};
    opj_image_t *image = opj_image_create(opaque < count ? 4 : 3,
                                          (opj_image_cmptparm_t[]){each, each, each, each}, OPJ_CLRSPC_SRGB);
    if (!image)
        return NULL;
    image->x1 = pixels->width;
    image->y1 = pixels->height;
    for (uint32_t k = 0; k < image->numcomps; k++)
        for (size_t i = 0; i < count; i++)
            image->comps[k].data[i] = pixels->rgba[i][k];
    return image;
}

static bool encode(opj_codec_t *codec, opj_stream_t *stream, opj_image_t *image, sc_text *out)
{
    char comment[] = "scrim"; /* OpenJPEG's own has its version, which would change the UUID */
    opj_cparameters_t parameters;
    opj_set_default_encoder_parameters(&parameters);
    parameters.cp_comment = comment;
    parameters.prog_order = OPJ_RLCP;
    parameters.tcp_numlayers = 1;
    parameters.cp_disto_alloc = 1;
    parameters.tcp_mct = 1;
    parameters.numresolution = 1;
    while (parameters.numresolution <= MOST_HALVINGS &&
           SC_MIN(image->x1, image->y1) >> parameters.numresolution)
        parameters.numresolution++;
    opj_stream_set_user_data(stream, out, NULL);
    opj_stream_set_write_function(stream, write_bytes);
    return opj_setup_encoder(codec, &parameters, image) && opj_start_compress(codec, image, stream) &&
           opj_encode(codec, stream) && opj_end_compress(codec, stream);
}

bool sc_j2k_encode(sc_arena *arena, const sc_pixels *pixels, scrim_bytes *file)
{
    sc_text out;
    sc_text_init(&out, arena->context);
    opj_codec_t *codec = opj_create_compress(OPJ_CODEC_J2K);
    opj_stream_t *stream = opj_stream_create(STREAM_BUFFER, OPJ_FALSE);
    opj_image_t *image = separate(pixels);
    bool done = codec && stream && image && encode(codec, stream, image, &out);
    *file = (scrim_bytes){done ? sc_arena_copy(arena, out.data, out.size, 1) : sc_refuse(arena->context),
                          out.size};
    opj_image_destroy(image);
    opj_stream_destroy(stream);
    opj_destroy_codec(codec);
    sc_text_release(&out);
    return file->data;
}
