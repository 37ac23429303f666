// MP4, WebM and GIF, through the ffmpeg program. Frames go down a pipe, and ffmpeg gets the open file as a descriptor,
// so no name of the user's reaches its command line.
#include "stages/formats/encoder.h"
#include "stages/program.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_WORDS = 64, POLL_MILLISECONDS = 10, PIPE_BYTES = 1 << 20 };

typedef struct {
    pid_t process;          // Zero once it has ended.
    int frames, complaints; // The pipe, and a file in memory that takes ffmpeg's errors.
} Film;

static Packing packing(const Shape *shape, int depth) {
    (void)shape;
    (void)depth;
    return (Packing){.channels = 3, .depth = 8};
}

static bool is_available(Error *error) {
    return program_is_installed("ffmpeg", "makes films", error);
}

// `arguments` are separated by spaces, and hold none.
static bool start(Encoding *encoding, Sink *sink, const char *arguments) {
    char line[1024];
    snprintf(
        line, sizeof line,
        "ffmpeg -nostdin -v error -xerror -f rawvideo -pixel_format rgb24 -video_size %dx%d -framerate %.9g -i pipe:0 "
        "-fflags +bitexact -flags +bitexact %s -y %s",
        encoding->shape.size.width, encoding->shape.size.height, encoding->fps, arguments,
        encoding->piped ? "pipe:3" : "file:/dev/fd/3");
    const char *words[MOST_WORDS] = {0};
    char *rest = line;
    for (int count = 0; rest && count < MOST_WORDS - 1; count++) {
        words[count] = strsep(&rest, " ");
    }
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        return FAIL(sink->error, STATUS_WRITE, "%s", strerror(errno));
    }
    fcntl(ends[1], F_SETFL, O_NONBLOCK);
    fcntl(ends[1], F_SETPIPE_SZ, PIPE_BYTES);
    bool good = encoding_allocate(encoding, sink, sizeof(Film));
    if (good) {
        Film *const film = encoding->state;
        *film = (Film){.frames = ends[1], .complaints = memfd_create("ffmpeg", MFD_CLOEXEC)};
        const int descriptors[] = {ends[0], film->complaints, film->complaints, fileno(sink->stream)};
        const pid_t process = program_start(words, descriptors, sink->error);
        film->process = MAX(0, process);
        good = process > 0;
    } else {
        close(ends[1]);
    }
    close(ends[0]);
    return good;
}

// Players want 4:2:0 and so even sides: an odd one repeats its last pixels. The tags say that the colours are sRGB.
static bool start_video(Encoding *encoding, Sink *sink, const char *codec, double factor) {
    const Size size = encoding->shape.size;
    char arguments[640];
    snprintf(arguments, sizeof arguments,
             "-vf format=gbrp,pad=%d:%d,fillborders=right=%d:bottom=%d:mode=smear,"
             "scale=out_color_matrix=bt709:out_range=tv:flags=bicubic+accurate_rnd,format=yuv420p,"
             "setparams=range=tv:colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1 "
             "-color_range tv -colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1 -crf %.0f %s",
             size.width + size.width % 2, size.height + size.height % 2, size.width % 2, size.height % 2, factor,
             codec);
    return start(encoding, sink, arguments);
}

static bool begin_mp4(Encoding *encoding, Sink *sink) {
    return start_video(encoding, sink,
                       encoding->piped ? "-c:v libx264 -movflags frag_keyframe+empty_moov -f mp4"
                                       : "-c:v libx264 -movflags +faststart -f mp4",
                       50 - 0.4 * encoding->quality);
}

static bool begin_webm(Encoding *encoding, Sink *sink) {
    return start_video(encoding, sink, "-c:v libvpx-vp9 -b:v 0 -row-mt 1 -cpu-used 3 -f webm",
                       63 - 0.48 * encoding->quality);
}

// Each frame gets a palette of its own. One for the whole film would keep every frame in memory.
static bool begin_gif(Encoding *encoding, Sink *sink) {
    char arguments[256];
    snprintf(arguments, sizeof arguments,
             "-vf split[a][b];[a]palettegen=stats_mode=single:reserve_transparent=0:max_colors=%.0f[p];"
             "[b][p]paletteuse=new=1:dither=bayer:bayer_scale=4 -gifflags 0 -loop 0 -f gif",
             real_clamp(3.2 * encoding->quality, 4, 256));
    return start(encoding, sink, arguments);
}

// Some versions of ffmpeg report a failed write and still exit with 0, so any complaint is a failure.
static bool finish(Encoding *encoding, Sink *sink) {
    Film *const film = encoding->state;
    close(film->frames);
    film->frames = -1;
    int status = 0;
    while (waitpid(film->process, &status, WNOHANG) == 0) {
        if (!check_signals(sink->error)) {
            return false;
        }
        poll(NULL, 0, POLL_MILLISECONDS);
    }
    film->process = 0;
    char said[400] = "";
    if (pread(film->complaints, said, sizeof said - 1, 0) > 0) {
        return FAIL(sink->error, STATUS_WRITE, "ffmpeg failed: %.*s", (int)strcspn(said, "\n"), said);
    }
    if (WIFSIGNALED(status)) {
        return FAIL(sink->error, STATUS_WRITE, "ffmpeg died: %s", strsignal(WTERMSIG(status)));
    }
    return status == 0 || FAIL(sink->error, STATUS_WRITE, "ffmpeg failed with status %d", WEXITSTATUS(status));
}

static bool write_rows(Encoding *encoding, Sink *sink, const uint8_t *rows, int count) {
    const Film *const film = encoding->state;
    for (size_t left = (size_t)count * encoding->row_bytes; left > 0;) {
        const ssize_t written = write(film->frames, rows, left);
        if (written >= 0) {
            rows += written;
            left -= (size_t)written;
        } else if (errno != EAGAIN && errno != EINTR) {
            return finish(encoding, sink) && FAIL(sink->error, STATUS_WRITE, "ffmpeg ended before the last frame");
        } else if (!check_signals(sink->error)) {
            return false;
        } else {
            poll(&(struct pollfd){film->frames, POLLOUT, 0}, 1, POLL_MILLISECONDS);
        }
    }
    return true;
}

static void release(Encoding *encoding) {
    const Film *const film = encoding->state;
    if (film->process) {
        kill(film->process, SIGKILL);
        waitpid(film->process, NULL, 0);
    }
    if (film->frames >= 0) {
        close(film->frames);
    }
    close(film->complaints);
}

#define FILM                                                                                                           \
    .kinds = KIND_IMAGE | KIND_CELLS, .film = true, .packing = packing, .write = write_rows, .finish = finish,         \
    .is_available = is_available, .release = release

const Encoder mp4_encoder = {.name = "mp4", .longest_side = 16384, .most_fps = 1000, .begin = begin_mp4, FILM};
const Encoder webm_encoder = {.name = "webm", .longest_side = 16384, .most_fps = 1000, .begin = begin_webm, FILM};
// Browsers slow down a GIF whose frames last less than two hundredths of a second.
const Encoder gif_encoder = {.name = "gif", .longest_side = 65535, .most_fps = 50, .begin = begin_gif, FILM};
