// PNG files of every colour type and depth, as RGB or RGBA.
#include "stages/formats/pictures/picture.h"

#include <png.h>

enum { LONGEST_TEXT = 64 << 20, MOST_TEXTS = 64 };

static void on_error(png_structp png, png_const_charp message) {
    const Decoding *const decoding = png_get_error_ptr(png);
    error_set(decoding->error, STATUS_MALFORMED, "%s", feof(decoding->file) ? "the file is cut off" : message);
    png_longjmp(png, 1);
}

// libpng drops a profile with no more than a warning. One that is for another colour model, or that comes beside an
// sRGB chunk, is not damaged, and viewers pass over it.
static void on_warning(png_structp png, png_const_charp message) {
    Decoding *const decoding = png_get_error_ptr(png);
    decoding->profile_refused |= strncmp(message, "iCCP", 4) == 0 && !strstr(message, "not permitted") &&
                                 !strstr(message, "too many profiles") && !strstr(message, "sRGB");
}

static bool read_profile(Decoding *decoding, png_structp png, png_infop info) {
    png_bytep icc = NULL;
    png_uint_32 size = 0;
    if (png_get_iCCP(png, info, &(png_charp){NULL}, &(int){0}, &icc, &size)) {
        const bool color = png_get_color_type(png, info) & PNG_COLOR_MASK_COLOR;
        return profile_from_icc(icc, size, color ? MODEL_RGB : MODEL_GREY, &decoding->profile, decoding->error);
    }
    if (png_get_valid(png, info, PNG_INFO_sRGB)) {
        return true;
    }
    double gamma = 0;
    double xy[8];
    png_get_gAMA(png, info, &gamma);
    const bool has_primaries = png_get_cHRM(png, info, &xy[0], &xy[1], &xy[2], &xy[3], &xy[4], &xy[5], &xy[6], &xy[7]);
    return decoding->profile_refused
               ? profile_fail(decoding->error)
               : profile_from_chunks(gamma, has_primaries ? xy : NULL, &decoding->profile, decoding->error);
}

static bool give_texts(const Decoding *decoding, png_structp png, png_infop info) {
    png_textp texts = NULL;
    const int count = decoding->text_reader ? png_get_text(png, info, &texts, NULL) : 0;
    bool ours = false;
    for (int i = 0; i < count; i++) {
        ours |= decoding->text_reader(decoding->context, texts[i].key, texts[i].text);
    }
    return ours;
}

static bool read_png(Decoding *decoding, png_structp png, png_infop info) {
    png_init_io(png, decoding->file);
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    if (decoding->text_reader) {
        png_set_chunk_malloc_max(png, LONGEST_TEXT);
        png_set_chunk_cache_max(png, MOST_TEXTS);
    }
    png_read_info(png, info);
    if (give_texts(decoding, png, info)) {
        return true;
    }
    decoding->row_by_row &= decoding->text_reader || png_get_interlace_type(png, info) == PNG_INTERLACE_NONE;
    png_bytep exif = NULL;
    png_uint_32 exif_size = 0;
    if (png_get_eXIf_1(png, info, &exif_size, &exif)) {
        decoding->orientation = exif_orientation(exif, exif_size);
    }
    const bool alpha = png_get_color_type(png, info) & PNG_COLOR_MASK_ALPHA || png_get_valid(png, info, PNG_INFO_tRNS);
    if ((decoding->to_srgb && !read_profile(decoding, png, info)) ||
        !decoding_start(decoding, png_get_image_width(png, info), png_get_image_height(png, info), alpha ? 4 : 3,
                        png_get_bit_depth(png, info) == 16 ? 16 : 8)) {
        return false;
    }
    if (decoding->header_only) {
        return true;
    }
    png_set_expand(png);
    png_set_gray_to_rgb(png);
    png_set_swap(png);
    const int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    for (int pass = 0; pass < passes; pass++) {
        for (int y = 0; y < decoding->layout.size.height; y++) {
            png_read_row(png, decoding_row(decoding, y), NULL);
        }
    }
    png_read_end(png, decoding->text_reader ? info : NULL);
    give_texts(decoding, png, info);
    return true;
}

static bool read_guarded(Decoding *decoding, png_structp png, png_infop info) {
    if (setjmp(png_jmpbuf(png))) {
        return false;
    }
    return read_png(decoding, png, info);
}

bool decode_png(Decoding *decoding) {
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, decoding, on_error, on_warning);
    png_infop info = png_create_info_struct(png);
    const bool read =
        info ? read_guarded(decoding, png, info) : FAIL(decoding->error, STATUS_UNAVAILABLE, "libpng did not start");
    png_destroy_read_struct(&png, &info, NULL);
    return read;
}
