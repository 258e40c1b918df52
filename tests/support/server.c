#include "tests/support/server.h"

#include "base/platform.h"
#include "etl/symbols/download.h"
#include "tests/support/traces.h"

#include <arpa/inet.h>
#include <signal.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *unescaped(const char *path)
{
    char *plain = text_copy("");
    for (const char *at = path; *at; at += *at == '%' ? 3 : 1)
        text_append(&plain, "%c",
                    *at == '%' ? (char)strtol(FORMAT("%.2s", at + 1), NULL, 16) : *at);
    return keep(plain);
}

static void wait_for_hang_up(FILE *connection)
{
    fflush(connection);
    while (fgetc(connection) != EOF)
        continue;
}

static void send_file(FILE *connection, const char *manner, struct bytes file)
{
    enum {
        STEP = 100
    };
    if (strcmp(manner, "late") == 0)
        usleep(200 * 1000);
    fprintf(connection, "HTTP/1.0 200 OK\r\nContent-Length: %zu\r\n\r\n", file.size);
    if (strcmp(manner, "crawls") == 0) {
        for (size_t sent = 0; sent < file.size && fflush(connection) == 0; sent += STEP) {
            fwrite(file.data + sent, 1, MIN(STEP, file.size - sent), connection);
            usleep(50 * 1000);
        }
    } else {
        fwrite(file.data, 1, strcmp(manner, "cut") == 0 ? file.size / 2 : file.size, connection);
    }
}

static void send_absence(FILE *connection, const char *manner)
{
    if (strcmp(manner, "page") == 0) {
        fprintf(connection, "HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n\r\n%100s", "<html>");
        wait_for_hang_up(connection);
    } else if (strcmp(manner, "soft") == 0) {
        fputs("HTTP/1.0 200 OK\r\n\r\n", connection);
    } else {
        fprintf(connection, "HTTP/1.0 %d No\r\n\r\n", strcmp(manner, "forbidden") == 0 ? 403 : 404);
    }
}

static void answer(FILE *connection, const char *folder, const char *log_path)
{
    char request[2048] = "";
    char line[2048] = "";
    if (!fgets(request, sizeof request, connection))
        return;
    while (strcmp(line, "\r\n") != 0 && fgets(line, sizeof line, connection))
        continue;
    char *rest = request + strlen("GET /");
    char *relative = text_cut(&rest, ' ');
    FILE *log = fopen(log_path, "a");
    fprintf(log, "/%s\n", relative);
    fclose(log);
    const char *manner = text_cut(&relative, '/');
    const char *path = FORMAT("%s/%s", folder, unescaped(relative));
    if (strcmp(manner, "silent") == 0)
        wait_for_hang_up(connection);
    else if (strcmp(manner, "moved") == 0)
        fprintf(connection, "HTTP/1.0 302 Found\r\nLocation: /good/%s\r\n\r\n", relative);
    else if (strcmp(manner, "shaky") == 0 && strcmp(relative, "index2.txt") == 0)
        fputs("HTTP/1.0 503 Busy\r\n\r\n", connection);
    else if (platform_exists(path))
        send_file(connection, manner, read_file(path));
    else
        send_absence(connection, manner);
}

struct server server_start(const char *folder)
{
    if (!download_is_possible)
        skip();
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    assert_int_equal(bind(listener, (struct sockaddr *)&address, size), 0);
    assert_int_equal(listen(listener, 8), 0);
    assert_int_equal(getsockname(listener, (struct sockaddr *)&address, &size), 0);
    setenv("no_proxy", "127.0.0.1", 1);
    struct server server = {0, keep(text_format("http://127.0.0.1:%d", ntohs(address.sin_port))),
                            write_text("requests", "")};
    server.process = fork();
    if (server.process > 0) {
        close(listener);
        return server;
    }
    alarm(60); /* a test that fails never stops it */
    signal(SIGPIPE, SIG_IGN);
    close(STDOUT_FILENO);
    close(STDERR_FILENO);
    for (FILE *connection; (connection = fdopen(accept(listener, NULL, NULL), "r+"));
         fclose(connection))
        answer(connection, folder, server.log);
    _exit(1);
}

void server_stop(struct server server)
{
    kill(server.process, SIGKILL);
    waitpid(server.process, NULL, 0);
}
