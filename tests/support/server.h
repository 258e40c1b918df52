/* A symbol server on loopback, which serves one file in several ways. */
#pragma once

#include "tests/support/test.h"

#include <sys/types.h>

/* Under /good it sends the file, /moved redirects there, /cut sends half, and the rest is 404. */
struct server {
    pid_t process;
    const char *url;
    const char *log; /* a file with each path that was asked for */
};

struct server server_start(struct bytes file);
void server_stop(struct server server);
