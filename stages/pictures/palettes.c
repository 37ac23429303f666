#include "stages/pictures/palettes.h"

#include "kernels/math/oklab.h"

// The palettes from FIRST_EVEN on are for plots. Their knots are evenly spaced in Oklab's lightness.
enum { KNOTS = 8, LIGHTEST = 4, FIRST_EVEN = 20 };

// A palette's index is part of the keys, so new palettes go last.
const char *const PALETTE_NAMES[] = {"dusk",    "ember",  "ocean",  "forest", "orchid", "copper", "grey",      "aurora",
                                     "glacier", "sunset", "lagoon", "gold",   "neon",   "autumn", "porcelain", "coral",
                                     "peacock", "pastel", "sepia",  "garnet", "moss",   "lava",   "ice",       "plum",
                                     "sand",    "polar",  "shore",  "phase",  NULL};

static const uint32_t PALETTES[][KNOTS] = {
    {0x070b24, 0x12306b, 0x2a74b5, 0x93cbe0, 0xfbf6e4, 0xf6b544, 0xc2492b, 0x45132f},
    {0x0a0408, 0x4d0f22, 0xb32a1f, 0xf58f29, 0xfff3c4, 0xe9a35b, 0x8c3a3c, 0x2c1226},
    {0x03101f, 0x083d5c, 0x0f8a96, 0x74d6c0, 0xf2fcf0, 0x8fc1e3, 0x3c62ad, 0x161f55},
    {0x07130e, 0x14402f, 0x3f7f45, 0xa9c46c, 0xf8f4d8, 0xd2a857, 0x85532e, 0x2f2117},
    {0x0e0620, 0x3b1766, 0x93308f, 0xee7a9b, 0xfff0e2, 0x9fd8e0, 0x4a7cc0, 0x1f2466},
    {0x0f0a08, 0x4a2617, 0xa65a2e, 0xe3a86f, 0xfdf1dc, 0x8fcbb8, 0x327f7b, 0x14333a},
    {0x000000, 0x303030, 0x808080, 0xcfcfcf, 0xffffff, 0xcfcfcf, 0x808080, 0x303030},
    {0x070c1e, 0x013f4b, 0x00906d, 0x74da5c, 0xf2f8d2, 0xeaa4d2, 0xaf48b7, 0x401f77},
    {0x050e1a, 0x183a5b, 0x3383ad, 0x7fcbde, 0xebf6f8, 0xafbfd8, 0x70789e, 0x333551},
    {0x0e0624, 0x541860, 0xd5305f, 0xfea755, 0xfef5c7, 0xf7a597, 0xa85a99, 0x342b6d},
    {0x001016, 0x004144, 0x018d87, 0x63d5be, 0xfaf4dd, 0xf9a782, 0xcb4644, 0x5c2032},
    {0x100d09, 0x4a321b, 0xa07020, 0xe3b842, 0xfaf4d6, 0xb0c0d1, 0x6b7c92, 0x2e384a},
    {0x090224, 0x50038f, 0xe60ea9, 0xff9b52, 0xfdfa61, 0x0de9d7, 0x0183e0, 0x121591},
    {0x140b06, 0x621d18, 0xc5521c, 0xf2b036, 0xfcf4d6, 0xc1c476, 0x718344, 0x2d3e23},
    {0x071543, 0x133796, 0x3a7bcb, 0xa1cae8, 0xf8f7f2, 0xe7ddc8, 0x87a1bd, 0x2a4a88},
    {0x160615, 0x5d1c3a, 0xcb4453, 0xfba58a, 0xfdf1e5, 0x8dcdbb, 0x34898d, 0x1a3b55},
    {0x090b29, 0x0d2b91, 0x088298, 0x2cce99, 0xfcea7f, 0xde9c31, 0x954c28, 0x45154f},
    {0x857bbe, 0xcf8ac0, 0xfba6ac, 0xffd1a6, 0xfaf8d1, 0xb1ebc4, 0x7ccdd6, 0x73a3d5},
    {0x120c07, 0x483224, 0x947355, 0xd2ba96, 0xf9f3e3, 0xc7bda8, 0x867867, 0x40352e},
    {0x1b0509, 0x6b0621, 0xdf1e39, 0xfda19a, 0xfbf1ed, 0xb7bfc7, 0x727b8a, 0x383642},
    {0x061c31, 0x02535b, 0x269364, 0x96c944, 0xfbf6a6, 0x96c944, 0x269364, 0x02535b},
    {0x0c0517, 0x690d3d, 0xce2c1d, 0xf69a04, 0xfef8c1, 0xf69a04, 0xce2c1d, 0x690d3d},
    {0x0a0922, 0x223682, 0x207dbe, 0x60c6de, 0xeafdfd, 0x60c6de, 0x207dbe, 0x223682},
    {0x1a0a35, 0x5e2580, 0xc14494, 0xff9394, 0xfff3e6, 0xff9394, 0xc14494, 0x5e2580},
    {0x0c1d40, 0x3a4e67, 0x7f8072, 0xceb267, 0xfff19c, 0xceb267, 0x7f8072, 0x3a4e67},
    {0x0e3685, 0x4b99d7, 0xf3f2ee, 0xdd6d49, 0x760618, 0xdd6d49, 0xf3f2ee, 0x4b99d7},
    {0x024747, 0x37a69a, 0xf3f2ec, 0xbf8532, 0x5c300b, 0xbf8532, 0xf3f2ec, 0x37a69a},
    {0xe8847c, 0xd69643, 0xa2ae4a, 0x51bc89, 0x04bac9, 0x64aaf0, 0xaa94ea, 0xd884bd},
};
_Static_assert(COUNT(PALETTES) + 1 == COUNT(PALETTE_NAMES), "a name for each palette");

// Interpolates one channel of the knots with a Catmull-Rom spline. Linear interpolation would show a crease at each
// knot.
static double spline(const uint32_t *knots, int shift, double place) {
    const int index = (int)place;
    const double t = place - index;
    double p[4];
    for (int i = 0; i < 4; i++) {
        p[i] = 257.0 * (knots[modulo(index - 1 + i, KNOTS)] >> shift & 255);
    }
    return p[1] +
           0.5 * t *
               (p[2] - p[0] + t * (2 * p[0] - 5 * p[1] + 4 * p[2] - p[3] + t * (3 * (p[1] - p[2]) + p[3] - p[0])));
}

static Pixel mix_evenly(const Cones *knots, double place) {
    const int index = (int)place;
    const LinearRgb light = cones_mix(&knots[index], &knots[(index + 1) % KNOTS], place - index);
    double stored[3];
    for (int i = 0; i < 3; i++) {
        stored[i] = CHANNEL_MAX * srgb_from_linear(real_clamp(light.channels[i], 0, 1));
    }
    return pixel_round(stored[0], stored[1], stored[2], CHANNEL_MAX);
}

Ramp palette_ramp(int index, bool cyclic) {
    const uint32_t *const knots = PALETTES[index];
    const bool is_even = index >= FIRST_EVEN;
    Cones cones[KNOTS];
    for (int i = 0; is_even && i < KNOTS; i++) {
        cones[i] = cones_of(pixel_round(spline(knots, 16, i), spline(knots, 8, i), spline(knots, 0, i), CHANNEL_MAX));
    }
    Ramp ramp = {.count = RAMP_MAX_COLORS};
    for (int i = 0; i < ramp.count; i++) {
        const double place = cyclic ? (double)(i * KNOTS) / ramp.count : (double)(i * LIGHTEST) / (ramp.count - 1);
        ramp.colors[i] = is_even ? mix_evenly(cones, place)
                                 : pixel_round(spline(knots, 16, place), spline(knots, 8, place),
                                               spline(knots, 0, place), CHANNEL_MAX);
    }
    return ramp;
}

json_t *palette_json(const Pixel *colors, int count, int most) {
    json_t *const list = json_array();
    const int samples = MIN(count, most);
    for (int i = 0; i < samples; i++) {
        const Pixel color = colors[samples > 1 ? (int64_t)i * (count - 1) / (samples - 1) : 0];
        json_array_append_new(list,
                              json_sprintf("#%02x%02x%02x%02x", (color.red + 128) / 257, (color.green + 128) / 257,
                                           (color.blue + 128) / 257, (color.alpha + 128) / 257));
    }
    return list;
}

json_t *palette_swatches(bool cyclic) {
    json_t *const swatches = json_object();
    for (int i = 0; i < COUNT(PALETTES); i++) {
        const Ramp ramp = palette_ramp(i, cyclic);
        json_object_set_new(swatches, PALETTE_NAMES[i], palette_json(ramp.colors, ramp.count, 2 * KNOTS + 1));
    }
    return swatches;
}
