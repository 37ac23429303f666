// The preview's HTTP server, on 127.0.0.1. It answers on threads of its own.
#pragma once

#include "clients/preview/worker.h"

enum { TOKEN_BYTES = 16 };

typedef struct {
    GridloomConfig config;
    Worker worker;
    struct MHD_Daemon *daemon;
    int port;
    char token[2 * TOKEN_BYTES + 1];
} Server;

// Opens the device and starts to listen. Port zero stands for any free port. After a failure there is nothing to close.
bool server_open(Server *server, GridloomRuntime *runtime, const GridloomConfig *config, int port,
                 GridloomError *error);
void server_close(Server *server);
