/* The studio's web server: on loopback, behind a token, one request at a time. */
#ifndef APPS_STUDIO_SERVER_H
#define APPS_STUDIO_SERVER_H

#include "studio/source.h"

typedef struct Server Server;

/* A port of 0 takes any that is free. The source belongs to the server's threads until server_halt. */
pk_status server_start(Source *source, uint16_t port, Server **out, pk_error *error);
/* With the token. */
const char *server_address(const Server *server);
/* Leads to that address, the first time only. It is for a command line, which other users of the machine can read. */
const char *server_single_use_address(const Server *server);
/* Waits for the request in hand, and takes no more. The program's exit ends the threads and frees the server. */
void server_halt(Server *server);

#endif
