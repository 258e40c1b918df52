/* A symbol server on loopback, which serves one folder in several ways. */
#pragma once

#include "tests/support/test.h"

#include <sys/types.h>

/*
 * The first part of a request's path says how the server behaves. Unless it is said otherwise, a
 * missing file is 404.
 *
 *   /good       sends the file
 *   /late       does so after a pause, so that workers come to want it at the same time
 *   /moved      redirects to /good
 *   /cut        sends half of the file
 *   /crawls     sends the file at 2 KB/s
 *   /forbidden  gives 403 for a missing file
 *   /page       gives a web page for a missing file, which never ends
 *   /soft       gives an empty reply with status 200 for a missing file
 *   /shaky      gives 503 for index2.txt
 *   /silent     never answers
 */
struct server {
    pid_t process;
    const char *url;
    const char *log; /* a file with each path that was asked for, one a line */
};

/* Skips the test in a build without libcurl. */
struct server server_start(const char *folder);
void server_stop(struct server server);
