#include "studio/server.h"

#include "studio/page_files.h"
#include "studio/routes.h"

#include <civetweb.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum {
    TOKEN_BYTES = 16,
    TOKEN_LENGTH = 2 * TOKEN_BYTES,
    ANSWER_STACK_BYTES = 8 << 20,
    MAX_BODY_BYTES = 4 * PK_MAX_TEXT_SIZE
};

struct Server {
    struct mg_context *context;
    pthread_mutex_t lock; /* guards `source` and `ticket_is_used` */
    Source *source;
    char token[TOKEN_LENGTH + 1];
    char ticket[TOKEN_LENGTH + 1]; /* the first request that shows it is sent on to the token's address */
    bool ticket_is_used;
    char address[80], ticket_address[80];
};

static bool make_token(char *token) {
    unsigned char bytes[TOKEN_BYTES];
    FILE *file = fopen("/dev/urandom", "rb");
    if (!file) return false;
    bool made = fread(bytes, 1, sizeof bytes, file) == sizeof bytes;
    fclose(file);
    for (size_t i = 0; made && i < sizeof bytes; i++) snprintf(token + 2 * i, 3, "%02x", bytes[i]);
    return made;
}

/* The path after /TOKEN, or null. The comparison takes constant time, so it leaks nothing of the token. */
static const char *after_token(const char *token, const char *path) {
    if (!path || strlen(path) < TOKEN_LENGTH + 1) return NULL;
    int difference = path[0] ^ '/';
    for (int i = 0; i < TOKEN_LENGTH; i++) difference |= path[i + 1] ^ token[i];
    const char *rest = path + TOKEN_LENGTH + 1;
    return difference || (*rest && *rest != '/') ? NULL : rest;
}

/* Checks the Host header against DNS rebinding. Any port is allowed, so that port forwarding works. */
static bool is_loopback_host(const char *host) {
    if (!host) return false;
    size_t name = strcspn(host, ":");
    const char *port = host + name + (host[name] == ':');
    return name == 9 && (!strncmp(host, "127.0.0.1", name) || !strncmp(host, "localhost", name)) &&
           !port[strspn(port, "0123456789")];
}

static bool is_own_origin(const char *origin, const char *host) {
    return !origin || (!strncmp(origin, "http://", 7) && !strcmp(origin + 7, host));
}

static void respond(struct mg_connection *connection, int status, const char *type, const char *bytes, size_t size) {
    mg_printf(connection,
              "HTTP/1.1 %d %s\r\nContent-Type: %s\r\nContent-Length: %zu\r\nConnection: close\r\n"
              "Cache-Control: no-store\r\nReferrer-Policy: no-referrer\r\nX-Content-Type-Options: nosniff\r\n"
              "Content-Security-Policy: default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
              "base-uri 'none'; form-action 'none'; frame-ancestors 'none'\r\n\r\n",
              status, mg_get_response_code_text(connection, status), type, size);
    mg_write(connection, bytes, size);
}

static int respond_plainly(struct mg_connection *connection, int status, const char *text) {
    respond(connection, status, "text/plain; charset=utf-8", text, strlen(text));
    return status;
}

static json_t *read_body(struct mg_connection *connection, Request *request) {
    bool fits = mg_get_request_info(connection)->content_length <= MAX_BODY_BYTES;
    Buffer bytes = {0};
    char piece[1 << 14];
    for (int size; fits && (size = mg_read(connection, piece, sizeof piece)) > 0; fits = bytes.size <= MAX_BODY_BYTES)
        buffer_add_bytes(&bytes, piece, (size_t)size);
    json_t *body = fits && bytes.size ? json_loadb(bytes.text, bytes.size, 0, NULL) : NULL;
    buffer_free(&bytes);
    if (!fits)
        request_refuse(request, HTTP_TOO_LARGE, "a request may have at most %d bytes", MAX_BODY_BYTES);
    else if (!json_is_object(body))
        request_refuse(request, HTTP_BAD_REQUEST, "the request's body must be a JSON object");
    return body;
}

typedef struct Call {
    const Route *route;
    Request *request;
} Call;

static void *make_call(void *call) {
    const Call *own = call;
    own->route->answer(own->request);
    return NULL;
}

/* CivetWeb's threads have about 100 KB of stack, which reading a recording or a deep tree would overflow. */
static void answer_on_a_full_stack(const Route *route, Request *request) {
    Call call = {route, request};
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, ANSWER_STACK_BYTES);
    if (pthread_create(&thread, &attributes, make_call, &call) == 0)
        pthread_join(thread, NULL);
    else
        request_refuse(request, HTTP_FAILED, "cannot start a thread to answer");
    pthread_attr_destroy(&attributes);
}

static void follow_route(Server *server, const Route *route, Request *request) {
    pthread_mutex_lock(&server->lock);
    char asked[32];
    const Source *source = server->source;
    if (route->needs_run && !source->run)
        request_refuse(request, HTTP_CONFLICT, "there is nothing to show yet");
    else if (request_text(request, "run", asked, sizeof asked) && strtoul(asked, NULL, 10) != source->run_number)
        request_refuse(request, HTTP_CONFLICT, "that run has been replaced");
    else
        answer_on_a_full_stack(route, request);
    pthread_mutex_unlock(&server->lock);
}

static int serve_api(Server *server, struct mg_connection *connection, const char *name) {
    const struct mg_request_info *info = mg_get_request_info(connection);
    Request request = {
        .source = server->source, .query = info->query_string ? info->query_string : "", .status = HTTP_OK};
    const Route *route = route_find(name);
    json_t *body = NULL;
    if (!route)
        request_refuse(&request, HTTP_NOT_FOUND, "there is no such request");
    else if (strcmp(route->method, info->request_method) != 0)
        request_refuse(&request, HTTP_BAD_METHOD, "'%s' takes %s", route->name, route->method);
    else if (!strcmp(route->method, "POST"))
        request.body = body = read_body(connection, &request);
    if (route && request.status == HTTP_OK) follow_route(server, route, &request);
    Buffer text = {0};
    request_finish(&request, &text);
    respond(connection, request.status, "application/json", text.text, text.size);
    buffer_free(&text);
    json_decref(body);
    return request.status;
}

static int redeem_ticket(Server *server, struct mg_connection *connection) {
    pthread_mutex_lock(&server->lock);
    bool is_used = server->ticket_is_used;
    server->ticket_is_used = true;
    pthread_mutex_unlock(&server->lock);
    if (is_used)
        return respond_plainly(connection, HTTP_FORBIDDEN,
                               "This address works only once. Open the one that `picket studio` printed.\n");
    mg_send_http_redirect(connection, server->address, HTTP_SEE_OTHER);
    return HTTP_SEE_OTHER;
}

/* It answers everything, so CivetWeb never looks at the disk. */
static int serve(struct mg_connection *connection) {
    const struct mg_request_info *info = mg_get_request_info(connection);
    Server *server = info->user_data;
    const char *host = mg_get_header(connection, "Host"), *path = after_token(server->token, info->local_uri);
    if (!is_loopback_host(host) || !is_own_origin(mg_get_header(connection, "Origin"), host))
        return respond_plainly(connection, HTTP_FORBIDDEN, "Picket Studio answers only its own page.\n");
    if (after_token(server->ticket, info->local_uri)) return redeem_ticket(server, connection);
    if (!path || !*path)
        return respond_plainly(connection, HTTP_FORBIDDEN,
                               "Open the whole address that `picket studio` printed. It is new at each start.\n");
    if (!strncmp(path, "/api/", 5)) return serve_api(server, connection, path + 5);
    for (const PageFile *file = page_files; file->name; file++) {
        if (strcmp(file->name, path[1] ? path + 1 : "index.html") != 0) continue;
        respond(connection, HTTP_OK, file->type, file->bytes, file->size);
        return HTTP_OK;
    }
    return respond_plainly(connection, HTTP_NOT_FOUND, "There is no such page.\n");
}

static void server_destroy(Server *server) {
    if (server->context) mg_stop(server->context);
    mg_exit_library();
    pthread_mutex_destroy(&server->lock);
    free(server);
}

pk_status server_start(Source *source, uint16_t port, Server **out, pk_error *error) {
    Server *server = allocate_or_exit(1, sizeof *server);
    if (!make_token(server->token) || !make_token(server->ticket)) {
        free(server);
        return pk_error_set(error, PK_ERROR_IO, "cannot make a token: /dev/urandom is unreadable");
    }
    server->source = source;
    pthread_mutex_init(&server->lock, NULL);
    char listening[32];
    snprintf(listening, sizeof listening, "127.0.0.1:%u", port);
    /* A browser opens up to six connections ahead of need, and each holds a thread while it idles. */
    const char *options[] = {"listening_ports",    listening, "num_threads", "16", "tcp_nodelay", "1",
                             "request_timeout_ms", "10000",   NULL};
    mg_init_library(0);
    server->context = mg_start(&(struct mg_callbacks){.begin_request = serve}, server, options);
    struct mg_server_port bound;
    if (!server->context || mg_get_server_ports(server->context, 1, &bound) != 1) {
        server_destroy(server);
        return pk_error_set(error, PK_ERROR_IO, "cannot listen on %s: the port is taken or reserved", listening);
    }
    snprintf(server->address, sizeof server->address, "http://127.0.0.1:%d/%s/", bound.port, server->token);
    snprintf(server->ticket_address, sizeof server->ticket_address, "http://127.0.0.1:%d/%s/", bound.port,
             server->ticket);
    *out = server;
    return PK_OK;
}

const char *server_address(const Server *server) {
    return server->address;
}

const char *server_single_use_address(const Server *server) {
    return server->ticket_address;
}

/* Holds the lock for good instead of calling mg_stop, which would wait up to two seconds. */
void server_halt(Server *server) {
    pthread_mutex_lock(&server->lock);
}
