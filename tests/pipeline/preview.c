// Tests the preview's server, which runs in this process. tests/browser tests the page.
#include "clients/preview/server.h"
#include "tests/support/test.h"

#include <arpa/inet.h>
#include <jansson.h>
#include <poll.h>
#include <unistd.h>

static Server server;

#define JULIA "size: [67, 41]\nstages: [{type: julia, c: -0.8+0.156i, value: smooth}, {type: colorize}, "
#define SPINS "size: 64\nstages: [{type: random}, {type: ising, temperature: 2}, {type: save, path: a.png}]"

static void stop(void) {
    server_close(&server);
    gridloom_runtime_close(server.worker.runtime);
    server.daemon = NULL;
}

static void serve(const char *config, size_t memory) {
    // A test that fails leaves its server running.
    if (server.daemon) {
        stop();
    }
    write_text("test.yaml", config);
    const char *const options[] = {TEXT("backend=%s", device_backend_name(test_device)), "threads=2",
                                   memory ? TEXT("memory=%zu", memory) : NULL, NULL};
    GridloomError error;
    GridloomRuntime *const runtime = gridloom_runtime_open(options, NULL, NULL, &error);
    CHECK(runtime && server_open(&server, runtime, &(GridloomConfig){.file = "test.yaml"}, 0, &error), "%s",
          error.message);
}

static int send_request(const char *target, const char *headers) {
    const struct sockaddr_in address = {AF_INET, htons((uint16_t)server.port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    const int connection = socket(AF_INET, SOCK_STREAM, 0);
    assert_int_equal(connect(connection, (const struct sockaddr *)&address, sizeof address), 0);
    assert_true(dprintf(connection, "GET %s HTTP/1.0\r\n%s\r\n", target, headers) > 0);
    return connection;
}

// Returns the reply's HTTP status, and leaves its body in the file `body`.
static int receive(int connection) {
    FILE *const stream = fdopen(connection, "r");
    char line[512] = "";
    const int status = fgets(line, sizeof line, stream) ? (int)strtol(line + strlen("HTTP/1.1"), NULL, 10) : 0;
    while (fgets(line, sizeof line, stream) && line[0] != '\r') {
    }
    Sink sink = {fopen("body", "w"), .error = &(Error){0}};
    assert_true(sink_copy(&sink, stream, UINT64_MAX));
    fclose(sink.stream);
    fclose(stream);
    return status;
}

// Sends a request, and returns its connection. `sets` holds overrides, separated by `|`.
static int begin(const char *path, const char *query, const char *sets) {
    const char *target = TEXT("%s?token=%s&%s%s", path, server.token, query, sets[0] ? "&set=" : "");
    for (; *sets; sets++) {
        target = *sets == '|' ? TEXT("%s&set=", target) : TEXT("%s%%%02x", target, (unsigned char)*sets);
    }
    return send_request(target, "Host: localhost\r\n");
}

static void fetch(const char *path, const char *query, const char *sets) {
    CHECK(receive(begin(path, query, sets)) == 200, "%s: %s", sets, read_text("body"));
}

static void expect_refusal(const char *query, const char *sets, const char *phrases) {
    CHECK(receive(begin("/frame.png", query, sets)) == 400, "%s %s was not refused", query, sets);
    expect_phrases(read_text("body"), phrases);
}

static Array picture_of(const char *path) {
    return render_with("", TEXT("{type: load, path: %s}", path));
}

TEST_UNITS(a_draft_has_a_share_of_the_orbits) {
    backend_flag();
    const char *const config =
        "size: [40, 30]\nstages: [{type: scatter, start: z = 0, step: z = random() + random()*i, "
        "orbits: 640}, {type: colorize}, {type: save, path: a.png}]";
    serve(config, 0);
    fetch("/scene.json", "", "");
    expect_phrases(read_text("body"), "\"drafts\":4|\"type\":\"scatter\"");
    fetch("/iterations.json", "", "");
    for (int draft = 2; draft >= 0; draft--) {
        write_text("test.yaml", config);
        fetch("/frame.png", TEXT("draft=%d", draft), "");
        run(config, TEXT("scatter.orbits=%d", 640 >> 2 * draft));
        expect_same_arrays(picture_of("body"), picture_of("out/a.png"), "the draft");
    }
    write_text("test.yaml", config);
    expect_refusal("draft=99", "", "from 0 to 20");
    stop();
}

TEST_UNITS(any_frame_is_the_file_that_a_run_writes) {
    static const char *const configs[] = {
        "{type: random}, {type: life, steps: 3}, {type: trail}, {type: colorize, shift: {from: 0, to: 0.5}}",
        "{type: pattern, rle: b2o$2o$bo!}, {type: life, steps: 40}, {type: colorize}",
        "{type: random}, {type: ising, temperature: {from: 3, to: 1}, steps: 2}, {type: colorize}",
        ("{type: mandelbrot, center: 0+1i, span: {from: 1, to: 1e-130}}, {type: colorize, curve: equalize}, {type: "
         "blur, "
         "radius: 2}")};
    backend_flag();
    static const char *const sets[] = {"", "seed=1", "colorize.palette=ember", "antialias=2"};
    for (int i = 0; i < COUNT(configs); i++) {
        const char *const config =
            TEXT("size: [70, 50]\nframes: 7\nstages: [%s, {type: save, path: '{frame}.png'}]", configs[i]);
        serve(config, i % 2 ? 1 << 22 : 0);
        for (int set = 0; set < COUNT(sets); set++) {
            test_folder = TEXT("out%d", set);
            run(config, sets[set]);
        }
        for (int tried = 0; tried < 40; tried++) {
            const int set = random_int(0, COUNT(sets) - 1);
            const int frame = random_int(0, 6);
            fetch("/frame.png", TEXT("frame=%d", frame), sets[set]);
            expect_same_files("body", TEXT("out%d/%05d.png", set, frame));
        }
        stop();
    }
}

TEST(what_is_no_png_is_shown_as_one) {
    static const char *const cases[][2] = {
        {JULIA "{type: save, path: a.ppm, depth: 16}]", "a.ppm"},
        {"size: 40\nstages: [{type: fill, color: '#80c0ff70'}, {type: save, path: a.ppm}]", "a.ppm"},
        {JULIA "{type: save, in: julia, path: a.npy}, {type: save, in: colorize, path: a.png}]", "a.png"},
        {JULIA "{type: save, path: a.png}]\nsweep: {julia.span: [1, 2]}", "julia.span=1/a.png"}};
    for (int i = 0; i < COUNT(cases); i++) {
        serve(cases[i][0], 0);
        shell(0, "rm -rf made; gridloom run test.yaml --out made --backend cpu");
        fetch("/frame.png", "", "");
        stop();
        expect_same_arrays(picture_of("body"), picture_of(TEXT("made/%s", cases[i][1])), cases[i][0]);
    }
}

TEST(a_picture_fits_the_window_whatever_its_size) {
    static const char *const cases[][2] = {{"size=[67, 41]", "scale=3"}, {"size=[670000, 410000]", "scale=0.0003"}};
    const char *const config = JULIA "{type: save, path: a.png}]";
    serve(config, 0);
    for (int i = 0; i < COUNT(cases); i++) {
        fetch("/scene.json", "fit=201x500", cases[i][0]);
        fetch("/frame.png", "fit=201x500", cases[i][0]);
        run(config, TEXT("%s|%s", cases[i][0], cases[i][1]));
        expect_same_files("body", "out/a.png");
    }
    expect_refusal("fit=0x9", "", "`fit`");
    stop();
}

// Runs five frames with the overrides `before`, and returns whether a run with `after` goes on from their state.
static bool goes_on(const char *config, const char *before, const char *after) {
    static Cache cache;
    cache = (Cache){{1 << 20, 0}, CACHE_INITIALIZER};
    test_folder = NULL;
    test_options = (RunOptions){.stream = tmpfile(), .cache = &cache};
    run(config, TEXT("frames=5|%s", before));
    run(config, after);
    const bool went_on = test_report.first_frame > 0;
    fclose(test_options.stream);
    cache_free(&cache);
    return went_on;
}

TEST_UNITS(a_state_outlasts_an_edit_of_later_keyframes) {
    static const char *const cases[][2] = {
        {"{type: simulate, steps: 3, params: {k: 0.2}, fields: {u: random()}, update: 'u = u + k*laplacian(u)'}",
         "simulate.params.k"},
        {"{type: random}, {type: ising, temperature: 0.2, update: heat-bath}, {type: trail}", "ising.temperature"}};
    for (int i = 0; i < COUNT(cases); i++) {
        const char *const config =
            TEXT("size: [70, 50]\nframes: 9\nstages: [%s, {type: colorize}, {type: save, path: a.png, every: last}]",
                 cases[i][0]);
        const char *const later = TEXT("%s={keys: {0: 0.2, 4: 0.2, 5: 0.1}}", cases[i][1]);
        const char *const sooner = TEXT("%s={keys: {0: 0.2, 3: 0.2, 4: 0.1}}", cases[i][1]);
        assert_true(goes_on(config, "seed=0", later));
        assert_false(goes_on(config, "seed=0", sooner));
        assert_false(goes_on(config, sooner, later));
        test_folder = "out";
        test_options = (RunOptions){.force = true};
        backend_flag();
        serve(config, 0);
        fetch("/frame.png", "frame=4", "");
        fetch("/frame.png", "frame=8", later);
        stop();
        run(config, later);
        expect_same_files("body", "out/a.png");
    }
}

TEST(the_download_keeps_the_file_as_it_is_written) {
    static const char *const cases[][3] = {
        {"# \u00e9\nsize: 9 # a\nstages:\n  - {type: julia, c: 0.3,  span: 2} # b\n  - type: colorize # c\n    stops: "
         "[0, 1]\n"
         "    palette:\n      - black\n      - white # d\n\n  - {type: save, path: a.png}\n# e\nsweep: {seed: [1, 2], "
         "julia.rotate: [1, 2]}\n",
         "julia.c=-1+0.1i|julia.flip=true|colorize.palette=ember|colorize.stops=null|colorize.inside=#123|julia.rotate="
         "4",
         "# \u00e9\nversion: 3\nsize: 9 # a\nstages:\n  - {type: julia, c: -1+0.1i,  span: 2, rotate: 4, flip: true} # "
         "b\n"
         "  - type: colorize # c\n    palette: ember # d\n    inside: '#123'\n\n  - {type: save, path: a.png}\n# "
         "e\nsweep: {seed: [1, 2]}\n"},
        {"\ufeffversion: 2\r\nsize: 9\r\nstages:\r\n- type: calc\r\n  value: |\r\n    x\r\n\r\n# a\r\n- {type: julia, "
         "c: 0}\r\n",
         "calc.value=a = 1\nmin(a, y)",
         "\ufeffversion: 3\r\nsize: 9\r\nstages:\r\n- type: calc\r\n  value: |-\r\n    a = 1\r\n    min(a, y)\r\n\r\n# "
         "a\r\n"
         "- {type: julia, c: 0, iterations: 256}\r\n- {type: colorize, name: preview-colors, in: julia.count}\r\n"
         "- {type: save, name: preview, in: preview-colors, path: preview.png}\r\n"},
        {"{size: 9, stages: [&a {type: fill, angle: &b 3, radius: *b}, {<<: *a}, {type: save, path: a.png}], sweep: "
         "{seed: [1]}}",
         "fill2.angle=5|seed=4",
         "{version: 3, seed: 4, size: 9, stages: [&a {type: fill, angle: &b 3, radius: *b}, {angle: 5, <<: *a}, {type: "
         "save, path: a.png}]}"},
        {"size: 9\nstages: [{type: fill, angle: &b 3, radius: *b}, {type: save, path: a.png}]", "fill.angle=5",
         "size: 9\nstages:\n- type: fill\n  angle: 5\n  radius: 3\n- type: save\n  path: a.png\nversion: 3\n"}};
    serve("", 0);
    for (int i = 0; i < COUNT(cases); i++) {
        write_text("test.yaml", cases[i][0]);
        fetch("/config.yaml", "", cases[i][1]);
        assert_string_equal(read_text("body"), cases[i][2]);
    }
    stop();
}

TEST(a_request_can_name_no_file) {
    write_text("Private.rule", "@RULE Private\n@TABLE\nn_states:2\nneighborhood:Moore\nsymmetries:none\n");
    write_text("private.map", "1 2 3\n4 5 6\n");
    static const char *const sets[] = {"life.rule=Private",
                                       "life.rule=Private.rule",
                                       "life.rule=\"\\x50rivate\\x2erule\"",
                                       "pattern.rle=x = 1, y = 1, rule = Private\no!",
                                       "pattern.rle=#r Private\nx = 1, y = 1\no!",
                                       "version=1|pattern.rle=x = 1, y = 1, rule = Private\no!",
                                       "colorize.palette=private.map",
                                       "save.path=b.png"};
    const char *const config =
        "size: 9\nstages: [{type: pattern, rle: 3o!}, {type: life}, {type: colorize}, {type: save, path: a.png}]";
    serve(config, 0);
    for (int i = 0; i < COUNT(sets); i++) {
        run(config, sets[i]);
        expect_refusal("", sets[i], "can name a file");
    }
    expect_refusal("", "sweep={colorize.palette: [private.map]}", "sweep");
    expect_refusal("", "life.type=load", "no option");
    expect_refusal("", "life.rule=B9/S", "9");
    expect_refusal("builtin=load", "", "mandelbrot or julia");
    expect_refusal("port=save", "", "no port");
    expect_refusal("frame=1", "", "from 0 to 0");
    expect_refusal("", "size=8193x8192", "at most 67108864 pixels");
    expect_refusal("", "size=32769x9", "32768 a side");
    fetch("/frame.png", "", "life.rule=B36/S23|pattern.rle=x = 1, y = 1, rule = B2/S\no!");
    write_text("test.yaml",
               "size: 9\nstages: [{type: pattern, rle: 3o!}, {type: life, rule: Private}, {type: save, path: a.png}]");
    fetch("/frame.png", "", "pattern.rle=2o!");
    write_text("test.yaml", "size: 9\nstages: [{type: calc, value: x}, {type: text, text: a}]");
    fetch("/frame.png", "", "calc.value=y|text.text=b");
    expect_refusal("", "text.font=private.map", "can name a file");
    stop();
}

TEST(only_the_token_on_loopback_is_let_in) {
    static const struct {
        const char *headers;
        int status;
    } cases[] = {{"Host: LOCALHOST:80\r\nOrigin: http://127.0.0.1:1\r\n", 200},
                 {"Host: [::1]:8080\r\n", 200},
                 {"Host: 127.0.0.2\r\n", 200},
                 {"", 403},
                 {"Host: [\r\n", 403},
                 {"Host: localhost.invalid\r\n", 403},
                 {"Host: localhost:1@other.invalid\r\n", 403},
                 {"Host: localhost\r\nHost: other.invalid\r\n", 403},
                 {"Host: localhost\r\nOrigin: null\r\n", 403},
                 {"Host: localhost\r\nOrigin: http://127.0.0.1.invalid\r\n", 403}};
    serve(SPINS, 0);
    for (int i = 0; i < COUNT(cases); i++) {
        CHECK(receive(send_request(TEXT("/?token=%s", server.token), cases[i].headers)) == cases[i].status, "%s",
              cases[i].headers);
    }
    const char *const targets[] = {"/", "/stamp?token", "/scene.json?token=", TEXT("/?token=%.31s", server.token),
                                   TEXT("/?token=%.31sx", server.token)};
    for (int i = 0; i < COUNT(targets); i++) {
        assert_int_equal(receive(send_request(targets[i], "Host: localhost\r\n")), 403);
    }
    stop();
}

static void await_worker(bool is_busy) {
    for (bool has_call = !is_busy; has_call != is_busy; usleep(1000)) {
        pthread_mutex_lock(&server.worker.mutex);
        has_call = server.worker.in_hand;
        pthread_mutex_unlock(&server.worker.mutex);
    }
}

TEST_UNITS(a_newer_request_a_closed_connection_and_the_end_all_cancel) {
    serve(SPINS, 0);
    int endless = begin("/frame.png", "", "ising.steps=1e15");
    await_worker(true);
    fetch("/frame.png", "", "");
    run(SPINS, "");
    expect_same_files("body", "out/a.png");
    assert_int_equal(receive(endless), 409);

    endless = begin("/frame.png", "", "ising.steps=1e15");
    await_worker(true);
    close(endless);
    await_worker(false);

    endless = begin("/frame.png", "", "ising.steps=1e15");
    await_worker(true);
    stop();
    close(endless);
}

static json_t *minibrot_in(const char *sets) {
    fetch("/minibrot.json", "", sets);
    return json_load_file("body", 0, NULL);
}

TEST(iterations_are_raised_only_as_far_as_a_view_needs) {
    static const char *const cases[][2] = {
        {"mandelbrot.iterations=300|mandelbrot.span=1e-9", "{\"mandelbrot.iterations\":\"2400\"}"},
        {"mandelbrot.span=1e-9", "{}"},
        {"mandelbrot.iterations=20|mandelbrot.span=1", "{\"mandelbrot.iterations\":\"256\"}"},
        {"mandelbrot.center=-0.75011078082+0.10830048326i|mandelbrot.span=2.15793e-5|mandelbrot.iterations=256", "{}"},
        {"mandelbrot.center=-0.1|mandelbrot.span=0.01", "{}"}};
    serve("size: 64x36\nstages: [{type: mandelbrot, center: -0.743643887037151+0.131825904205330i, value: smooth}]", 0);
    for (int i = 0; i < COUNT(cases); i++) {
        fetch("/iterations.json", "", cases[i][0]);
        assert_string_equal(read_text("body"), cases[i][1]);
    }
    stop();
}

// The probe of this view would take hours. A description does not wait for it.
TEST(a_newer_request_cancels_a_probe) {
    serve("size: 8\nstages: [{type: mandelbrot, center: -0.1, span: 1e-90000}]", 0);
    const int slow = begin("/frame.png", "", "");
    fetch("/scene.json", "", "");
    expect_phrases(read_text("body"), "\"iterations\":null");
    while (poll(&(struct pollfd){slow, POLLIN, 0}, 1, 50) == 0) {
        receive(begin("/frame.png", "", "mandelbrot.span=4"));
    }
    assert_int_equal(receive(slow), 409);
    stop();
}

// At each minibrot that is found, the middle of the view must be inside the set, and the edge outside.
TEST(newtons_method_finds_a_minibrot_in_each_formula) {
    static const struct {
        const char *view, *nucleus;
        int period;
    } cases[] = {{"center: -1.74+0.01i, span: 0.1", "-1.75487766624", 3},
                 {"center: -1.625+0.001i, span: 0.005", "-1.62541372512", 5},
                 {"center: -1.75-0.02i, span: 0.1, variant: burning-ship", "-1.75487766624", 3},
                 {"center: -1.94+0.001i, span: 0.01, variant: tricorn", "-1.94079980652", 4},
                 {"center: 0.265+1.26i, span: 0.02, power: 3", "0.26442", 3},
                 {"center: 0+1i, span: 1e-200", "", 0}};
    serve(SPINS, 0);
    for (int i = 0; i < COUNT(cases); i++) {
        const char *const config = TEXT("size: 33\nstages: [{type: mandelbrot, %s}]", cases[i].view);
        write_text("test.yaml", config);
        json_t *const found = minibrot_in("");
        const char *parts[2];
        const char *span = NULL;
        int period = 0;
        assert_int_equal(
            json_unpack(found, "{s[ss] ss si}", "center", &parts[0], &parts[1], "span", &span, "period", &period), 0);
        CHECK(strstr(parts[0], cases[i].nucleus) && (!cases[i].period || period == cases[i].period), "%s",
              read_text("body"));
        const Array counts = render(32, 32,
                                    TEXT("{type: mandelbrot, <<: {%s}, center: [%s, %s], span: %s, iterations: %d}",
                                         cases[i].view, parts[0], parts[1], span, 100 * period));
        int inside = 0;
        for (int pixel = 0; pixel < 32 * 32; pixel++) {
            inside += isinf(counts.values[pixel]) != 0;
        }
        CHECK(isinf(counts.values[16 * 32 + 16]) && inside > 20 && inside < 300, "%s has %d pixels inside",
              cases[i].view, inside);
        json_decref(found);
    }
    assert_int_equal(receive(begin("/minibrot.json", "", "mandelbrot.center=2+2i|mandelbrot.span=0.1")), 400);
    stop();
}

TEST(the_preview_works_in_a_browser) {
    if (!exists("/usr/bin/chromedriver")) {
        print_message("Debian's chromium, chromium-driver, python3-selenium and python3-pil are needed.\n");
        skip();
    }
    expect_phrases(shell(0, "/usr/bin/python3 -B tests/browser/preview.py"), "OK");
}
