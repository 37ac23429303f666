#include "clients/preview/server.h"

#include "clients/fail.h"

#include <arpa/inet.h>
#include <errno.h>
#include <microhttpd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/random.h>
#include <unistd.h>

// The memory for a request's URL and headers. It is large because a number may have 200,000 digits.
static const size_t REQUEST_BYTES = 4 << 20;
enum { MOST_PARAMETERS = 4096 };

// The build generates this from the files in page/.
extern const char PREVIEW_PAGE[];

// An address at which the library answers.
typedef struct {
    const char *path, *type;
    bool computes; // The answer comes from the worker's thread.
} Route;

static const Route ROUTES[] = {{"/stamp", "text/plain", false},
                               {"/scene.json", "application/json", false},
                               {"/config.yaml", "application/yaml", false},
                               {"/frame.png", "image/png", true},
                               {"/frame.raw", "application/octet-stream", true},
                               {"/measure.csv", "text/plain; charset=utf-8", true},
                               {"/minibrot.json", "application/json", true},
                               {"/iterations.json", "application/json", true},
                               {0}};

// `host` is a name or an IP address, with or without a port.
static bool is_loopback(const char *host) {
    const size_t length = strcspn(host, host[0] == '[' ? "]" : ":") + (host[0] == '[');
    char name[INET_ADDRSTRLEN];
    if (length >= sizeof name || length > strlen(host)) {
        return false;
    }
    snprintf(name, sizeof name, "%.*s", (int)length, host);
    const char *const port = host + length + (host[length] == ':');
    struct in_addr address;
    return !port[strspn(port, "0123456789")] &&
           (strcasecmp(name, "localhost") == 0 || strcmp(name, "[::1]") == 0 ||
            (inet_pton(AF_INET, name, &address) == 1 && ntohl(address.s_addr) >> 24 == IN_LOOPBACKNET));
}

static enum MHD_Result check_header(void *is_foreign, enum MHD_ValueKind kind, const char *name, const char *value) {
    (void)kind;
    if (strcasecmp(name, MHD_HTTP_HEADER_ORIGIN) == 0) {
        const bool is_web =
            strncmp(value, "http://", strlen("http://")) == 0 || strncmp(value, "https://", strlen("https://")) == 0;
        *(bool *)is_foreign |= !is_web || !is_loopback(strchr(value, '/') + 2);
    }
    *(bool *)is_foreign |= strcasecmp(name, MHD_HTTP_HEADER_HOST) == 0 && !is_loopback(value);
    return MHD_YES;
}

static const char *argument(struct MHD_Connection *connection, const char *name) {
    return MHD_lookup_connection_value(connection, MHD_GET_ARGUMENT_KIND, name);
}

// Checks the Host and Origin headers and the token. The token is compared in constant time.
static bool is_allowed(const Server *server, struct MHD_Connection *connection) {
    const char *const token = argument(connection, "token");
    bool is_foreign = !MHD_lookup_connection_value(connection, MHD_HEADER_KIND, MHD_HTTP_HEADER_HOST);
    MHD_get_connection_values(connection, MHD_HEADER_KIND, check_header, &is_foreign);
    if (is_foreign || !token || strlen(token) != strlen(server->token)) {
        return false;
    }
    int differences = 0;
    for (size_t i = 0; token[i]; i++) {
        differences |= token[i] ^ server->token[i];
    }
    return differences == 0;
}

// A request's parameters, as NAME=VALUE. The list ends with NULL.
typedef struct {
    char *words[MOST_PARAMETERS + 1];
    int count;
    bool is_whole;
} Query;

static enum MHD_Result add_parameter(void *context, enum MHD_ValueKind kind, const char *name, const char *value) {
    (void)kind;
    Query *const query = context;
    query->is_whole =
        query->count < MOST_PARAMETERS && asprintf(&query->words[query->count], "%s=%s", name, value ? value : "") >= 0;
    query->count += query->is_whole;
    return query->is_whole ? MHD_YES : MHD_NO;
}

static enum MHD_Result respond(struct MHD_Connection *connection, unsigned status, const char *type,
                               struct MHD_Response *response) {
    const char *const headers[][2] = {{"Content-Type", type},
                                      {"Cache-Control", "no-store"},
                                      {"X-Content-Type-Options", "nosniff"},
                                      {"Referrer-Policy", "no-referrer"},
                                      {"Content-Security-Policy",
                                       "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; "
                                       "img-src 'self' data:; connect-src 'self'; frame-ancestors 'none'"}};
    if (!response) {
        return MHD_NO;
    }
    for (size_t i = 0; i < sizeof headers / sizeof *headers; i++) {
        MHD_add_response_header(response, headers[i][0], headers[i][1]);
    }
    const enum MHD_Result result = MHD_queue_response(connection, status, response);
    MHD_destroy_response(response);
    return result;
}

static enum MHD_Result refuse(struct MHD_Connection *connection, unsigned status, const char *message) {
    return respond(connection, status, "text/plain; charset=utf-8",
                   MHD_create_response_from_buffer(strlen(message), (void *)message, MHD_RESPMEM_MUST_COPY));
}

static enum MHD_Result serve(Server *server, struct MHD_Connection *connection, const Route *route) {
    Query query = {.is_whole = true};
    MHD_get_connection_values(connection, MHD_GET_ARGUMENT_KIND, add_parameter, &query);
    Exchange exchange = {&server->config, route->path, .query = (GridloomSettings)query.words};
    const int socket = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    const bool good = (query.is_whole || client_fail(&exchange.error, GRIDLOOM_USAGE,
                                                     "a request has at most %d parameters", MOST_PARAMETERS)) &&
                      (route->computes ? worker_answer(&server->worker, &exchange, socket)
                                       : gridloom_preview(NULL, exchange.config, exchange.address, exchange.query,
                                                          &exchange.body, &exchange.error));
    for (int i = 0; i < query.count; i++) {
        free(query.words[i]);
    }
    if (good) {
        return respond(connection, MHD_HTTP_OK, route->type,
                       MHD_create_response_from_buffer(exchange.body.size, exchange.body.data, MHD_RESPMEM_MUST_FREE));
    }
    return refuse(connection,
                  exchange.error.status >= GRIDLOOM_CANCELLED ? MHD_HTTP_CONFLICT
                  : exchange.gpu_has_failed                   ? MHD_HTTP_INTERNAL_SERVER_ERROR
                                                              : MHD_HTTP_BAD_REQUEST,
                  exchange.error.message);
}

// libmicrohttpd first calls this before the request has ended. An answer at that point would close the connection, so a
// valid request is answered in a later call.
static enum MHD_Result on_request(void *server, struct MHD_Connection *connection, const char *path, const char *method,
                                  const char *version, const char *upload, size_t *upload_bytes, void **has_begun) {
    (void)version;
    (void)upload;
    if (!is_allowed(server, connection)) {
        return refuse(connection, MHD_HTTP_FORBIDDEN, "open the whole address that `gridloom preview` has printed");
    }
    if (strcmp(method, MHD_HTTP_METHOD_GET) != 0) {
        return refuse(connection, MHD_HTTP_METHOD_NOT_ALLOWED, "the preview takes only GET");
    }
    if (!*has_begun || *upload_bytes > 0) {
        *has_begun = server;
        *upload_bytes = 0;
        return MHD_YES;
    }
    if (strcmp(path, "/") == 0) {
        return respond(
            connection, MHD_HTTP_OK, "text/html; charset=utf-8",
            MHD_create_response_from_buffer(strlen(PREVIEW_PAGE), (void *)PREVIEW_PAGE, MHD_RESPMEM_PERSISTENT));
    }
    const Route *route = ROUTES;
    while (route->path && strcmp(route->path, path) != 0) {
        route++;
    }
    return route->path ? serve(server, connection, route)
                       : refuse(connection, MHD_HTTP_NOT_FOUND, "there is no such page");
}

static bool make_token(Server *server, GridloomError *error) {
    uint8_t bytes[TOKEN_BYTES];
    if (getrandom(bytes, sizeof bytes, 0) != (ssize_t)sizeof bytes) {
        return client_fail(error, GRIDLOOM_UNAVAILABLE, "cannot get random bytes: %s", strerror(errno));
    }
    for (size_t i = 0; i < sizeof bytes; i++) {
        snprintf(server->token + 2 * i, 3, "%02x", bytes[i]);
    }
    return true;
}

// Renders one small picture, to open the device and load the commonest kernels.
static bool warm_up(Server *server, GridloomError *error) {
    Exchange exchange = {&server->config, "/frame.png", .query = (const char *const[]){"builtin=mandelbrot", NULL}};
    const bool good = worker_answer(&server->worker, &exchange, -1);
    gridloom_bytes_free(&exchange.body);
    *error = exchange.error;
    return good;
}

static bool listen_at(Server *server, int port, GridloomError *error) {
    const struct sockaddr_in address = {AF_INET, htons((uint16_t)port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    server->daemon = MHD_start_daemon(MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD, (uint16_t)port,
                                      NULL, NULL, on_request, server, MHD_OPTION_SOCK_ADDR, &address,
                                      MHD_OPTION_CONNECTION_MEMORY_LIMIT, REQUEST_BYTES, MHD_OPTION_END);
    if (!server->daemon) {
        return client_fail(error, GRIDLOOM_UNAVAILABLE, "cannot listen at port %d: %s", port, strerror(errno));
    }
    server->port = MHD_get_daemon_info(server->daemon, MHD_DAEMON_INFO_BIND_PORT)->port;
    return true;
}

bool server_open(Server *server, GridloomRuntime *runtime, const GridloomConfig *config, int port,
                 GridloomError *error) {
    *server = (Server){.config = *config};
    if (!make_token(server, error) || !worker_open(&server->worker, runtime, error)) {
        return false;
    }
    const bool good = warm_up(server, error) && listen_at(server, port, error);
    if (!good) {
        server_close(server);
    }
    return good;
}

void server_close(Server *server) {
    worker_stop(&server->worker);
    if (server->daemon) {
        MHD_stop_daemon(server->daemon);
    }
    worker_close(&server->worker);
}
