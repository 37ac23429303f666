// JPEG files, as RGB.
#include "stages/formats/pictures/picture.h"

#include <jerror.h>
#include <jpeglib.h>
#include <setjmp.h>

// Each scan of a progressive file is a pass over the whole picture, however few its bytes. Cameras write about ten.
enum { MOST_SCANS = 500 };

typedef struct {
    struct jpeg_decompress_struct jpeg;
    struct jpeg_error_mgr errors;
    struct jpeg_progress_mgr progress;
    jmp_buf escape;
    Decoding *decoding;
} Reader;

static void on_error(j_common_ptr jpeg) {
    Reader *const reader = jpeg->client_data;
    char message[JMSG_LENGTH_MAX];
    jpeg->err->format_message(jpeg, message);
    error_set(reader->decoding->error, STATUS_MALFORMED, "%s",
              jpeg->err->msg_code == JWRN_JPEG_EOF ? "the file is cut off" : message);
    longjmp(reader->escape, 1);
}

// libjpeg only warns of lost data, and makes up the rest. These few warnings are about files that are whole.
static void on_message(j_common_ptr jpeg, int level) {
    const int code = jpeg->err->msg_code;
    if (level < 0 && code != JWRN_EXTRANEOUS_DATA && code != JWRN_JFIF_MAJOR && code != JWRN_ADOBE_XFORM &&
        code != JWRN_NOT_SEQUENTIAL) {
        on_error(jpeg);
    }
}

static void on_progress(j_common_ptr jpeg) {
    Reader *const reader = jpeg->client_data;
    if (reader->jpeg.input_scan_number > MOST_SCANS) {
        error_set(reader->decoding->error, STATUS_MALFORMED, "it has more than %d scans", MOST_SCANS);
        longjmp(reader->escape, 1);
    }
}

// Adobe's CMYK files store 255 for no ink.
static void inks_to_rgb(const uint8_t *inks, uint8_t *row, size_t width, bool inverted) {
    const int flip = inverted ? 0 : 255;
    for (size_t i = 0; i < 3 * width; i++) {
        const uint8_t *const pixel = inks + i / 3 * 4;
        row[i] = (uint8_t)(((pixel[i % 3] ^ flip) * (pixel[3] ^ flip) + 127) / 255);
    }
}

static bool read_jpeg(Decoding *decoding, j_decompress_ptr jpeg) {
    static const char EXIF[] = "Exif\0";
    jpeg_stdio_src(jpeg, decoding->file);
    jpeg_save_markers(jpeg, JPEG_APP0 + 1, 0xffff);
    jpeg_read_header(jpeg, TRUE);
    for (jpeg_saved_marker_ptr marker = jpeg->marker_list; marker; marker = marker->next) {
        if (marker->data_length > sizeof EXIF && memcmp(marker->data, EXIF, sizeof EXIF) == 0) {
            decoding->orientation = exif_orientation(marker->data + sizeof EXIF, marker->data_length - sizeof EXIF);
            break;
        }
    }
    if (!decoding_start(decoding, jpeg->image_width, jpeg->image_height, 3, 8)) {
        return false;
    }
    if (decoding->header_only) {
        return true;
    }
    const bool inks = jpeg->num_components == 4;
    jpeg->out_color_space = inks ? JCS_CMYK : JCS_RGB;
    // The only transform that gives the same samples on every processor.
    jpeg->dct_method = JDCT_ISLOW;
    jpeg_start_decompress(jpeg);
    JSAMPARRAY ink_row = jpeg->mem->alloc_sarray((j_common_ptr)jpeg, JPOOL_IMAGE, 4 * jpeg->image_width, 1);
    for (int y = 0; y < decoding->layout.size.height; y++) {
        JSAMPROW row = decoding_row(decoding, y);
        jpeg_read_scanlines(jpeg, inks ? ink_row : &row, 1);
        if (inks) {
            inks_to_rgb(*ink_row, row, jpeg->image_width, jpeg->saw_Adobe_marker);
        }
    }
    jpeg_finish_decompress(jpeg);
    return true;
}

static bool read_guarded(Reader *reader) {
    if (setjmp(reader->escape)) {
        return false;
    }
    jpeg_create_decompress(&reader->jpeg);
    reader->jpeg.progress = &reader->progress;
    return read_jpeg(reader->decoding, &reader->jpeg);
}

bool decode_jpeg(Decoding *decoding) {
    Reader reader = {.progress.progress_monitor = on_progress, .decoding = decoding};
    reader.jpeg.client_data = &reader;
    reader.jpeg.err = jpeg_std_error(&reader.errors);
    reader.errors.error_exit = on_error;
    reader.errors.emit_message = on_message;
    const bool read = read_guarded(&reader);
    jpeg_destroy_decompress(&reader.jpeg);
    return read;
}
