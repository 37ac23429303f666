// A small JPEG of a picture, inside the page. The picture is read row by row, so a poster costs no memory.
#include "pipeline/report/page.h"
#include "stages/formats/pictures/picture.h"

#include <stdlib.h>

#include <jpeglib.h>

typedef struct {
    int side;
    Size size;
    ColorSum *sums;
} Thumbnail;

static void add_row(void *context, Size size, int y, const Pixel *pixels) {
    Thumbnail *const thumbnail = context;
    if (!thumbnail->sums) {
        const double scale = MIN(1.0, (double)thumbnail->side / MAX(size.width, size.height));
        thumbnail->size = (Size){MAX(1, (int)rint(size.width * scale)), MAX(1, (int)rint(size.height * scale))};
        thumbnail->sums = pool_require(calloc(rect_area(rect_of(thumbnail->size)), sizeof(ColorSum)));
    }
    ColorSum *const row = thumbnail->sums + (int64_t)y * thumbnail->size.height / size.height * thumbnail->size.width;
    for (int x = 0; x < size.width; x++) {
        color_sum_add(&row[(int64_t)x * thumbnail->size.width / size.width], pixels[x], 1);
    }
}

// On a grey ground.
static JSAMPLE flatten(uint16_t channel, uint16_t alpha) {
    return (JSAMPLE)((channel * (double)alpha / CHANNEL_MAX + (CHANNEL_MAX - alpha) / 2.0) / 257 + 0.5);
}

static unsigned char *compress(const Thumbnail *thumbnail, unsigned long *bytes) {
    const size_t width = (size_t)thumbnail->size.width;
    struct jpeg_error_mgr errors;
    struct jpeg_compress_struct jpeg = {.err = jpeg_std_error(&errors)};
    unsigned char *data = NULL;
    jpeg_create_compress(&jpeg);
    jpeg_mem_dest(&jpeg, &data, bytes);
    jpeg.image_width = (JDIMENSION)width;
    jpeg.image_height = (JDIMENSION)thumbnail->size.height;
    jpeg.input_components = 3;
    jpeg.in_color_space = JCS_RGB;
    jpeg_set_defaults(&jpeg);
    jpeg_set_quality(&jpeg, 85, TRUE);
    jpeg_start_compress(&jpeg, TRUE);
    JSAMPROW row = pool_require(malloc(3 * width));
    while (jpeg.next_scanline < jpeg.image_height) {
        for (size_t x = 0; x < width; x++) {
            const Pixel mean = color_sum_mean(&thumbnail->sums[jpeg.next_scanline * width + x]);
            memcpy(row + 3 * x,
                   (JSAMPLE[]){flatten(mean.red, mean.alpha), flatten(mean.green, mean.alpha),
                               flatten(mean.blue, mean.alpha)},
                   3);
        }
        jpeg_write_scanlines(&jpeg, &row, 1);
    }
    free(row);
    jpeg_finish_compress(&jpeg);
    jpeg_destroy_compress(&jpeg);
    return data;
}

static void put_base64(FILE *page, const unsigned char *data, size_t bytes) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t at = 0; at < bytes; at += 3) {
        uint8_t three[3] = {0};
        memcpy(three, data + at, MIN(bytes - at, 3));
        for (size_t i = 0; i < 4; i++) {
            fputc(i <= bytes - at ? digits[(three[0] << 16 | three[1] << 8 | three[2]) >> (18 - 6 * i) & 63] : '=',
                  page);
        }
    }
}

bool html_thumbnail(FILE *page, const char *path, int side) {
    Thumbnail thumbnail = {.side = side};
    const bool read = picture_scan(path, add_row, &thumbnail, &(Error){0}) && thumbnail.sums;
    if (read) {
        unsigned long bytes = 0;
        unsigned char *const data = compress(&thumbnail, &bytes);
        fputs("<img alt=\"\" src=\"data:image/jpeg;base64,", page);
        put_base64(page, data, bytes);
        fputs("\">", page);
        free(data);
    }
    free(thumbnail.sums);
    return read;
}
