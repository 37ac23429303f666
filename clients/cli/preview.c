#include "clients/cli/preview.h"

#include "clients/cli/signals.h"
#include "clients/fail.h"
#include "clients/preview/server.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// The config is read again for each request, so it must be a regular file and not a pipe.
static bool check_file(const char *path, GridloomError *error) {
    struct stat status;
    const bool is_readable = stat(path, &status) == 0 && access(path, R_OK) == 0;
    return (is_readable && S_ISREG(status.st_mode)) ||
           client_fail(error, GRIDLOOM_MISSING, "cannot read %s: %s", path,
                       is_readable ? "a preview's config must be a regular file" : strerror(errno));
}

// An invalid config gets only a warning, because the user can mend it while the server runs. The command line cannot be
// mended.
static bool check_config(const GridloomConfig *config, GridloomError *error) {
    GridloomBytes scene;
    const bool is_valid = gridloom_preview(NULL, config, "/scene.json", NULL, &scene, error);
    gridloom_bytes_free(&scene);
    if (!is_valid && error->status != GRIDLOOM_USAGE) {
        fprintf(stderr, "%s\n", error->message);
    }
    return is_valid || error->status != GRIDLOOM_USAGE;
}

bool preview_serve(GridloomRuntime *runtime, const GridloomConfig *config, int port, _Atomic bool *is_serving,
                   GridloomError *error) {
    Server server;
    if (!check_file(config->file, error) || !check_config(config, error) ||
        !server_open(&server, runtime, config, port, error)) {
        return false;
    }
    *is_serving = true;
    signals_catch(NULL);
    printf("http://127.0.0.1:%d/?token=%s\n", server.port, server.token);
    const bool good = fflush(stdout) == 0 || client_fail_to_print(error, NULL);
    // The signal may be delivered to any thread, so this one polls.
    while (good && !signals_have_arrived()) {
        usleep(100000);
    }
    server_close(&server);
    return good;
}
