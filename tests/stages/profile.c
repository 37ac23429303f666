// Pictures in other colour spaces than sRGB.
#include "tests/support/test.h"

#include <jpeglib.h>
#include <lcms2.h>
#include <png.h>

static const cmsCIExyY D65 = {0.3127, 0.329, 1};
static const cmsCIExyYTRIPLE DISPLAY_P3 = {{0.68, 0.32, 1}, {0.265, 0.69, 1}, {0.15, 0.06, 1}};
static const cmsCIExyYTRIPLE ADOBE_RGB = {{0.64, 0.33, 1}, {0.21, 0.71, 1}, {0.15, 0.06, 1}};

// Takes the profile.
static Bytes bytes_of(cmsHPROFILE profile) {
    cmsUInt32Number size = 0;
    cmsSaveProfileToMem(profile, NULL, &size);
    const Bytes bytes = {pool_take(&test_pool, size), size};
    cmsSaveProfileToMem(profile, bytes.data, &size);
    cmsCloseProfile(profile);
    return bytes;
}

// Grey if there are no primaries. A gamma of zero stands for sRGB's curve.
static Bytes profile_of(const cmsCIExyYTRIPLE *primaries, double gamma) {
    cmsToneCurve *const curve =
        gamma > 0
            ? cmsBuildGamma(NULL, gamma)
            : cmsBuildParametricToneCurve(NULL, 4, (const double[]){2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045});
    cmsHPROFILE profile = primaries ? cmsCreateRGBProfile(&D65, primaries, (cmsToneCurve *[]){curve, curve, curve})
                                    : cmsCreateGrayProfile(cmsD50_xyY(), curve);
    cmsFreeToneCurve(curve);
    return bytes_of(profile);
}

// Without ink it is white, with cyan alone it is sRGB (70, 165, 220), and with any other it is black.
static Bytes press_profile(void) {
    cmsHPROFILE srgb = cmsCreate_sRGBProfile();
    cmsHPROFILE profile = cmsCreateLab4Profile(NULL);
    cmsHTRANSFORM to_lab =
        cmsCreateTransform(srgb, TYPE_RGB_8, profile, TYPE_Lab_16, INTENT_RELATIVE_COLORIMETRIC, cmsFLAGS_NOOPTIMIZE);
    const uint8_t colors[16][3] = {[0] = {255, 255, 255}, [8] = {70, 165, 220}};
    uint16_t table[16 * 3];
    cmsDoTransform(to_lab, colors, table, 16);
    cmsPipeline *const pipeline = cmsPipelineAlloc(NULL, 4, 3);
    cmsPipelineInsertStage(pipeline, cmsAT_END, cmsStageAllocToneCurves(NULL, 4, NULL));
    cmsPipelineInsertStage(pipeline, cmsAT_END, cmsStageAllocCLut16bit(NULL, 2, 4, 3, table));
    cmsPipelineInsertStage(pipeline, cmsAT_END, cmsStageAllocToneCurves(NULL, 3, NULL));
    cmsDeleteTransform(to_lab);
    cmsSetDeviceClass(profile, cmsSigOutputClass);
    cmsSetColorSpace(profile, cmsSigCmykData);
    cmsWriteTag(profile, cmsSigAToB0Tag, pipeline);
    cmsPipelineFree(pipeline);
    cmsCloseProfile(srgb);
    return bytes_of(profile);
}

static void write_jpeg(J_COLOR_SPACE space, int channels, const uint8_t *color, Bytes profile) {
    struct jpeg_compress_struct jpeg;
    struct jpeg_error_mgr errors;
    FILE *const file = fopen("a", "wb");
    jpeg.err = jpeg_std_error(&errors);
    jpeg_create_compress(&jpeg);
    jpeg_stdio_dest(&jpeg, file);
    jpeg.image_width = jpeg.image_height = 1;
    jpeg.input_components = channels;
    jpeg.in_color_space = space;
    jpeg_set_defaults(&jpeg);
    jpeg_set_colorspace(&jpeg, space);
    jpeg_set_quality(&jpeg, 100, TRUE);
    jpeg_start_compress(&jpeg, TRUE);
    jpeg_write_icc_profile(&jpeg, profile.data, (unsigned)profile.size);
    jpeg_write_scanlines(&jpeg, &(JSAMPROW){(JSAMPROW)color}, 1);
    jpeg_finish_compress(&jpeg);
    jpeg_destroy_compress(&jpeg);
    fclose(file);
}

// One RGBA pixel. With no profile it has this gAMA, and any primaries as its cHRM.
static void write_png(int depth, const uint8_t *color, Bytes profile, double gamma, const cmsCIExyYTRIPLE *primaries) {
    FILE *const file = fopen("a", "wb");
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop info = png_create_info_struct(png);
    png_init_io(png, file);
    png_set_IHDR(png, info, 1, 1, depth, PNG_COLOR_TYPE_RGBA, PNG_INTERLACE_NONE, 0, 0);
    if (profile.size) {
        png_set_iCCP(png, info, "profile", 0, profile.data, (png_uint_32)profile.size);
    } else {
        png_set_gAMA(png, info, gamma);
    }
    if (primaries) {
        png_set_cHRM(png, info, D65.x, D65.y, primaries->Red.x, primaries->Red.y, primaries->Green.x,
                     primaries->Green.y, primaries->Blue.x, primaries->Blue.y);
    }
    png_write_info(png, info);
    uint8_t row[8];
    for (int i = 0; i < depth / 2; i++) {
        row[i] = color[i * 8 / depth];
    }
    png_write_row(png, row);
    png_write_end(png, NULL);
    png_destroy_write_struct(&png, &info);
    fclose(file);
}

static Pixel loaded(const char *profile) {
    return render_with("", TEXT("{type: load, path: a, profile: %s}", profile)).pixels[0];
}

TEST_UNITS(wide_gamuts_become_srgb) {
    for (int depth = 8; depth <= 16; depth += 8) {
        write_png(depth, (const uint8_t[]){88, 177, 85, 51}, profile_of(&DISPLAY_P3, 0), 0, NULL);
        expect_color(loaded("convert"), 39, 180, 71, 51, 1);
        expect_color(loaded("ignore"), 88, 177, 85, 51, 0);
    }
    write_jpeg(JCS_RGB, 3, (const uint8_t[]){107, 179, 80}, profile_of(&ADOBE_RGB, 563 / 256.0));
    expect_color(loaded("convert"), 43, 180, 70, 255, 1);
}

TEST(gamma_primaries_greys_and_inks_become_srgb) {
    write_png(8, (const uint8_t[]){128, 0, 255, 255}, (Bytes){0}, 1, NULL);
    expect_color(loaded("convert"), 187.85, 0, 255, 255, 0.3);
    write_png(8, (const uint8_t[]){88, 177, 85, 255}, (Bytes){0}, 0.45455, &DISPLAY_P3);
    expect_color(loaded("convert"), 39, 180, 71, 255, 1);
    write_jpeg(JCS_GRAYSCALE, 1, (const uint8_t[]){128}, profile_of(NULL, 1));
    expect_color(loaded("convert"), 187.85, 187.85, 187.85, 255, 0.3);
    write_jpeg(JCS_CMYK, 4, (const uint8_t[]){0, 255, 255, 255}, press_profile());
    expect_color(loaded("convert"), 70, 165, 220, 255, 1);
    expect_color(loaded("ignore"), 0, 255, 255, 255, 0);
}

TEST(srgb_keeps_its_samples) {
    static const cmsCIExyYTRIPLE srgb = {{0.64, 0.33, 1}, {0.3, 0.6, 1}, {0.15, 0.06, 1}};
    const uint8_t color[] = {1, 250, 9, 77};
    for (int way = 0; way < 3; way++) {
        write_png(8, color, way ? (Bytes){0} : bytes_of(cmsCreate_sRGBProfile()), 0.45455, way == 2 ? &srgb : NULL);
        expect_color(loaded("convert"), 1, 250, 9, 77, 0);
    }
    // Viewers pass over a profile of another model too.
    write_jpeg(JCS_RGB, 3, color, press_profile());
    expect_color(loaded("convert"), 1, 250, 9, 255, 0);
}

TEST(a_damaged_profile_is_refused_unless_it_is_ignored) {
    Bytes profile = profile_of(&DISPLAY_P3, 0);
    profile.size /= 2;
    write_jpeg(JCS_RGB, 3, (const uint8_t[]){1, 2, 3}, profile);
    expect_refused("{type: load, path: a}", STATUS_MALFORMED, "profile is damaged|profile: ignore");
    expect_color(loaded("ignore"), 1, 2, 3, 255, 0);
}
