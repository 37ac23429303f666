// The `save` stage: writes a buffer to a file, in the format that the path's ending names.
#include "stages/formats/encoded_files.h"
#include "stages/registry.h"

#include <strings.h>
#include <xxhash.h>

typedef enum { DEPTH_8, DEPTH_16 } Depth;

typedef struct {
    OutputOptions output;
    int format;
    Depth depth;
    bool dither, stack, loop;
    Pixel background;
    double fps, quality, dpi;
    int64_t effort;
} Options;

typedef struct {
    const Encoder *encoder;
    Encoding encoding; // Each file starts with a copy.
    EncodedFiles files;
    Quadtree tree;          // The cells outside the canvas, until the frame's file takes them.
    bool lacks_plane_cells; // The cells outside the canvas could not be fetched, and `error` says why.
    Error error;
} State;

static const Encoder *const ENCODERS[] = {&png_encoder,       &ppm_encoder,  &npy_encoder,  &rle_encoder,
                                          &cells_encoder,     &mp4_encoder,  &webm_encoder, &gif_encoder,
                                          &macrocell_encoder, &jpeg_encoder, &tiff_encoder};

static const Option table[] = {
    OUTPUT_OPTIONS,
    {OPTION(format, CHOICE), CHOICES("png", "ppm", "npy", "rle", "cells", "mp4", "webm", "gif", "mc", "jpg", "tif"),
     .flags = OPTION_DERIVED, .help = "By default, the one that the path's ending names"},
    {OPTION(depth, CHOICE), .fallback = "8", CHOICES("8", "16"), .help = "Bits a channel, in a PNG, a TIFF or a PPM"},
    {OPTION(dither, BOOLEAN), .fallback = "true",
     .help = "Rounds to 8 bits in a fine fixed pattern, which hides bands. Exact 8-bit colours stay as they are"},
    {OPTION(background, COLOR), .fallback = "transparent", .flags = OPTION_FIXED,
     .help = "The colour behind an image. JPEG, MP4 and PPM have no alpha, and show black through it"},
    {OPTION(stack, BOOLEAN), .fallback = "false", .flags = OPTION_FIXED,
     .help = "Writes all its frames as one .npy, frames first"},
    {OPTION(loop, BOOLEAN), .fallback = "false", .flags = OPTION_FIXED | OPTION_DERIVED,
     .help =
         "Makes a film of exactly one period of a run that `stop: repeat` ends. Under `follow`, the view moves evenly"},
    {OPTION(fps, NUMBER), .fallback = "30", RANGE(0.01, 1000), .flags = OPTION_FIXED,
     .help = "A film's frames a second"},
    {OPTION(quality, NUMBER), RANGE(0, 100), .flags = OPTION_FIXED | OPTION_DERIVED,
     .help = "Higher is better and larger. By default 80 for a film, and 95 for a JPEG"},
    {OPTION(effort, INTEGER), .fallback = "5", RANGE(0, MOST_EFFORT), .flags = OPTION_FIXED | OPTION_DERIVED,
     .help = "Higher is slower, and makes an MP4 or a GIF smaller or truer. Above 5 it does so for a WebM, and makes a "
             "PNG or a JPEG smaller with the same pixels. Other formats ignore it"},
    {OPTION(dpi, NUMBER), RANGE(1, 65535), .flags = OPTION_FIXED,
     .help = "Pixels in an inch of print, which a PNG, a JPEG or a TIFF then states"},
    {0},
};

static bool find_encoder(Task *task, const Encoder **encoder) {
    const Options *const options = task->options;
    const char *const dot = strrchr(options->output.path, '.');
    const bool stated = task_given(task, &options->format);
    for (int i = 0; dot && i < COUNT(ENCODERS); i++) {
        const char *const other = ENCODERS[i]->other_ending;
        if (strcasecmp(dot + 1, ENCODERS[i]->name) == 0 || (other && strcasecmp(dot + 1, other) == 0)) {
            *encoder = ENCODERS[i];
            return !stated || i == options->format ||
                   TASK_FAIL(task, &options->format, "`format` contradicts the ending of %s", options->output.path);
        }
    }
    if (stated) {
        *encoder = ENCODERS[options->format];
        return true;
    }
    if (output_is_piped(&options->output)) {
        return TASK_FAIL(task, &options->output.path, "standard output needs a `format`, such as `format: png`");
    }
    TASK_FAIL(task, &options->output.path, "`%s` must end in one of", options->output.path);
    for (int i = 0; i < COUNT(ENCODERS); i++) {
        error_append(task->error, "%s .%s", i ? "," : "", ENCODERS[i]->name);
    }
    return false;
}

// Checks that the format can hold the input's slices, and sets the output's height to the number of rows in the file.
static bool describe_slices(Task *task, const Encoder *encoder) {
    const Options *const options = task->options;
    const BufferType *const in = &task->inputs[0];
    if (options->stack && (!encoder->holds_slices || output_is_piped(&options->output))) {
        return TASK_FAIL(task, &options->stack, "`stack` needs a .npy file");
    }
    if (encoder->holds_plane && buffer_slices(in) > 1) {
        return TASK_FAIL(task, &options->output.path, "a .%s file cannot hold layers or replicas; save them as .npy",
                         encoder->name);
    }
    if (encoder->holds_slices) {
        // The stage that makes too many rows refuses them, but only after all stages are described.
        task->outputs[0].size.height = (int)MIN((double)buffer_slices(in) * in->size.height, MOST_SLICE_ROWS);
        task->outputs[0].meaning.shows_first = false;
    }
    return !(encoder->holds_plane || encoder->holds_slices) || task_input_has_all_slices(task);
}

static bool takes_plane_cells(const Task *task) {
    return task->inputs->on_plane && ((const State *)task->state)->encoder->holds_plane;
}

// A stack's bytes do not depend on where its segments end, but a film's bytes do.
static FileSpan span_of(const Options *options, const Encoder *encoder) {
    if (!encoder->film && !options->stack) {
        return SPAN_FRAME;
    }
    if (output_is_piped(&options->output) || options->output.every == EVERY_LAST || options->loop) {
        return SPAN_RUN;
    }
    return encoder->film ? SPAN_FIXED_SEGMENTS : SPAN_FREE_SEGMENTS;
}

// Returns zero for an effort that gives the same bytes as the default effort does, so that the output keeps its key.
static uint64_t effort_digest(const Encoder *encoder, int effort) {
    return (encoder->efforts & low_bits(effort + 1)) ^ (encoder->efforts & low_bits(DEFAULT_EFFORT + 1));
}

static bool describe(Task *task) {
    const Options *const options = task->options;
    const BufferType *const in = &task->inputs[0];
    State *const state = task->state;
    if (!find_encoder(task, &state->encoder) || !describe_slices(task, state->encoder)) {
        return false;
    }
    if (state->encoder->thorough && options->effort > DEFAULT_EFFORT) {
        state->encoder = state->encoder->thorough;
    }
    if (state->encoder->two_states && in->states > 2) {
        return TASK_FAIL(task, &options->output.path, "a .%s file cannot hold more than two states; save it as .rle",
                         state->encoder->name);
    }
    if (!(state->encoder->kinds & (in->meaning.stands_for_cells ? KIND_CELLS : buffer_kind(in)))) {
        return TASK_FAIL(
            task, &options->output.path, "a .%s file cannot hold %s: insert %s, or save it as .npy",
            state->encoder->name, kind_name(buffer_kind(in)),
            registry_converter(buffer_kind(in), state->encoder->kinds & KIND_IMAGE ? KIND_IMAGE : KIND_CELLS));
    }
    if (options->loop && (!state->encoder->film || options->output.every != 1)) {
        return TASK_FAIL(task, &options->loop, "`loop` needs a .gif, .mp4 or .webm film, with no `every`");
    }
    BufferType shown = *in;
    shown.meaning.alpha &= buffer_kind(in) == KIND_IMAGE && options->background.alpha != CHANNEL_MAX;
    Packing packing = state->encoder->packing(&shown, options->depth == DEPTH_16 ? 16 : 8);
    packing.background = options->background;
    packing.dither = options->dither;
    // A lattice that is saved as numbers keeps its cells at any scale.
    task->outputs[0].on_grid = in->on_grid && packing.raw;
    const size_t row_bytes = packing_row_bytes(packing, in->size.width);
    const double quality = task_given(task, &options->quality) ? options->quality : state->encoder->film ? 80 : 95;
    task->derived =
        XXH3_64bits_withSeed(state->encoder->name, strlen(state->encoder->name), row_bytes ^ real_bits(quality));
    task->derived += state->encoder->was_faulty && state->encoder->was_faulty(in);
    task->derived ^= effort_digest(state->encoder, (int)options->effort) << 32;
    task->derived ^= (uint64_t)options->loop << 63;
    state->encoding = (Encoding){.type = *in,
                                 .packing = packing,
                                 .row_bytes = row_bytes,
                                 .fps = options->fps,
                                 .quality = quality,
                                 .effort = (int)options->effort,
                                 .dpi = options->dpi,
                                 .piped = output_is_piped(&options->output),
                                 .stacks = options->stack};
    task->layout = (FileLayout){row_bytes,
                                span_of(options, state->encoder),
                                state->encoder->captioned,
                                state->encoder->proof != NULL,
                                state->encoder->compressor != NULL,
                                !packing.raw,
                                takes_plane_cells(task),
                                options->loop};
    return true;
}

static bool check(Task *task) {
    const Options *const options = task->options;
    const Encoder *const encoder = ((const State *)task->state)->encoder;
    const Size size = task->outputs[0].size;
    if (encoder->film &&
        (MAX(size.width, size.height) > encoder->longest_side || rect_area(rect_of(size)) > FILM_MOST_PIXELS)) {
        return TASK_FAIL(task, &options->output.path, "a .%s film is at most %d pixels a side and %d in all, not %dx%d",
                         encoder->name, encoder->longest_side, FILM_MOST_PIXELS, size.width, size.height);
    }
    if (encoder->longest_side && MAX(size.width, size.height) > encoder->longest_side) {
        return TASK_FAIL(task, &options->output.path,
                         "a .%s file is at most %d pixels a side, not %dx%d; save it as .tif or .png", encoder->name,
                         encoder->longest_side, size.width, size.height);
    }
    return !encoder->film || options->fps <= encoder->most_fps ||
           TASK_FAIL(task, &options->fps, "a .%s film plays at most %g frames a second", encoder->name,
                     encoder->most_fps);
}

static bool prepare(Task *task) {
    const Encoder *const encoder = ((const State *)task->state)->encoder;
    return !encoder->is_available || encoder->is_available(task->error);
}

static bool has_many_slices(const Task *task) {
    return task->outputs->size.height > task->inputs->size.height;
}

static const Compressor *compressor_of(const Task *task) {
    return ((const State *)task->state)->encoder->compressor;
}

static const Encoding *encoding_of(const Task *task) {
    return &((const State *)task->state)->encoding;
}

static void needs(const Task *task, Rect rect, Demand *demand) {
    const Compressor *const compressor = compressor_of(task);
    demand->inputs[0] = has_many_slices(task) ? rect_of(task->inputs->size) : rect;
    demand->scratch_bytes = compressor ? compressor->scratch_bytes(encoding_of(task), rect.height) : 0;
    demand->resident_bytes = compressor ? compressor->resident_bytes(encoding_of(task)) : 0;
}

static Packed compressed(const Task *task) {
    return compressor_of(task)->fetch(encoding_of(task), task);
}

// Counts only the work on the device. Most formats are encoded on the host with either back end.
static Cost cost(const Task *task) {
    const Packing packing = encoding_of(task)->packing;
    const bool bits = packing.depth == 1;
    const bool is_bare_image = buffer_kind(task->inputs) == KIND_IMAGE && packing.background.alpha == 0;
    const double deflated = compressor_of(task) ? packing.channels * packing.depth / 8.0 : 0;
    return (Cost){.core_ns = (bits            ? 0.3
                              : is_bare_image ? 1.5
                                              : 3) +
                             2 * deflated,
                  .grain = 1 << 14,
                  .gpu_ns = bits ? 0.005 : 0.1,
                  .launch_ns = deflated > 0 ? 200000 : 30000};
}

// Fetches the cells that can lie outside the canvas. A failure is stored, for `begin` to report on the writer thread.
static void take_plane_cells(const Task *task) {
    State *const state = task->state;
    Quadtree *const tree = &state->tree;
    const int planes = cells_planes(task->inputs->states);
    state->lacks_plane_cells = !((quadtree_open(tree, planes, SIZE_MAX) || plane_cells_fail(task, tree)) &&
                                 input_add_plane_cells(task, tree, planes));
    state->error = *task->error;
}

static void pack_rows(const Task *task) {
    const State *const state = task->state;
    if (takes_plane_cells(task) && task->out[0].rect.y == 0) {
        take_plane_cells(task);
    }
    const Pack pack = {task->in[0], task->out[0].rect, state->encoding.packing, task->out[0].data,
                       has_many_slices(task) ? buffer_stride_bytes(task->inputs, task->in[0].rect, DIM_LAYER) : 0};
    const View pixels = each_range(pack.rect.width, pack.rect.height);
    if (pack.in.kind == KIND_IMAGE && task->device->unit != UNIT_CUDA && pack.packing.background.alpha == 0) {
        CPU_FORM(pack_bare_image, task->device->unit)(task->device, &pack);
    } else if (pack.in.kind == KIND_IMAGE) {
        RUN_KERNEL(pack_image, task->device, &pack, pixels);
    } else if (pack.in.kind == KIND_FIELD && (pack.slice_stride || task->inputs->element == ELEMENT_F32)) {
        RUN_KERNEL(pack_values, task->device, &pack, pixels);
    } else if (pack.in.kind == KIND_FIELD) {
        RUN_KERNEL(pack_field, task->device, &pack, pixels);
    } else if (pack.packing.depth == 1) {
        RUN_KERNEL(pack_bits, task->device, &pack, each_range((int)state->encoding.row_bytes, pack.rect.height));
    } else {
        RUN_KERNEL(pack_cells, task->device, &pack, pixels);
    }
    if (compressor_of(task) && !task->is_dry) {
        compressor_of(task)->queue(&state->encoding, task);
    }
}

static bool begin(const Task *task, Sink *sink) {
    State *const state = task->state;
    if (state->lacks_plane_cells) {
        *sink->error = state->error;
        return false;
    }
    const Encoder *const encoder = task->is_dry && state->encoder->proof ? state->encoder->proof : state->encoder;
    Encoding *const encoding = encoded_file_open(&state->files, sink, encoder, &state->encoding);
    if (!encoding) {
        return false;
    }
    encoding->unit = device_host_unit(task->device);
    if (takes_plane_cells(task)) {
        encoding->tree = state->tree;
        state->tree = (Quadtree){0};
    }
    return !encoder->begin || encoder->begin(encoding, sink);
}

static bool write_rows(const Task *task, Sink *sink, const uint8_t *rows, int count) {
    return encoded_file_write(&((State *)task->state)->files, sink, rows, count, task->encoder_threads);
}

// Frees the file's state, and warns of the encoder's notice if the file is finished. Returns `is_finished`.
static bool close_file(const Task *task, const Sink *sink, bool is_finished) {
    EncodedFiles *const files = &((State *)task->state)->files;
    const char *const notice = encoded_file_notice(files, sink);
    if (is_finished && notice[0]) {
        task_warn(task, "%s: %s", ((const Options *)task->options)->output.path, notice);
    }
    encoded_file_close(files, sink);
    return is_finished;
}

static bool finish(Task *task, Sink *sink) {
    return close_file(task, sink, encoded_file_finish(&((State *)task->state)->files, sink, task->encoder_threads));
}

static bool join(const Task *task, Sink *sink, const SegmentFile *segments, int count) {
    State *const state = task->state;
    Encoding *const encoding = encoded_file_open(&state->files, sink, state->encoder, &state->encoding);
    return encoding && close_file(task, sink, state->encoder->join(encoding, sink, segments, count));
}

static void release(const Task *task) {
    State *const state = task->state;
    encoded_files_close(&state->files);
    quadtree_close(&state->tree);
}

static bool has_content(const Task *task, const char *path, XXH128_hash_t digest) {
    (void)task;
    Sink sink = {.hasher = XXH3_createState(), .error = &(Error){0}};
    const bool has = sink.hasher && XXH3_128bits_reset(sink.hasher) == XXH_OK && picture_reread(path, &sink) &&
                     XXH128_isEqual(XXH3_128bits_digest(sink.hasher), digest);
    XXH3_freeState(sink.hasher);
    return has;
}

static void explain(const Task *task, json_t *notes) {
    explain_implied(notes, "format", "%s", ((const State *)task->state)->encoder->name);
    explain_implied(notes, "quality", "%g", encoding_of(task)->quality);
}

const Stage save_stage = {
    .name = "save",
    .explain = explain,
    .summary = "Writes an image or cells as .png, .jpg, .tif, .ppm, .mp4, .webm or .gif; cells as .rle, .cells or .mc; "
               "any kind as .npy",
    .notes = "PNG, JPEG and TIFF are tagged sRGB, and only a PNG holds its config. A TIFF is uncompressed, and BigTIFF "
             "past 4 GB. A JPEG has its colour at full resolution, and at most 65,500 pixels a side. "
             "A PNG has alpha only where the image can have any in some frame, and so do TIFF, WebM and "
             "GIF; a GIF's pixel is clear below half. Cells are white on black. A `.npy` file has its "
             "rows first: cells as uint8 states, a field as float64, an image as uint16 RGBA. Replicas and then layers "
             "come before "
             "the rows, where there are several. MP4 and WebM go through ffmpeg, "
             "with sRGB tags; an odd side repeats its last pixels. A GIF has a palette for each frame and at most "
             "50 frames a second. Of a plane, pictures and `.npy` show the canvas, and the pattern formats hold "
             "[the whole](life.md#files). "
             "`path: \"-\"` with a `format` is standard output, which gets an MP4 or a WebM once its frames have been "
             "counted. "
             "[Formats](formats.md#effort) tells what each `effort` does.",
    .example = "- {type: mandelbrot}\n"
               "- {type: save, path: counts.npy}\n"
               "- {type: colorize}\n"
               "- {type: save, path: picture.png}\n",
    .inputs = {{.name = "in", .kinds = KIND_ANY, .reading = READ_ANTIALIASED}},
    STAGE_OPTIONS(table),
    .state_size = sizeof(State),
    .describe = describe,
    .check = check,
    .prepare = prepare,
    .cost = cost,
    .release = release,
    .needs = needs,
    .compute = pack_rows,
    .compressed = compressed,
    .begin = begin,
    .write = write_rows,
    .join = join,
    .finish = finish,
    .has_content = has_content,
};
