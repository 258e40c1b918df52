#include "etl/symbols/server.h"

#include "etl/symbols/local_store.h"
#include "etl/symbols/symbol_path.h"

#include <pthread.h>

enum server_state {
    STATE_NOT_ASKED,
    STATE_ONE_TIER,
    STATE_TWO_TIERS,
    STATE_GIVEN_UP,
};

struct symbol_server {
    char *url;
    char *host; /* for messages, because the rest of a URL can hold a password or a token */
    struct download_limits limits;
    pthread_mutex_t lock; /* guards the next two */
    enum server_state state;
    struct error failure; /* why it was given up; it never changes after that */
};

struct symbol_server *symbol_server_new(const char *url, struct download_limits limits)
{
    const char *host = url_from_host(url);
    struct symbol_server *server =
        NEW(struct symbol_server, text_copy(url),
            text_format("%.*s", (int)strcspn(host, "/?#"), host), limits);
    pthread_mutex_init(&server->lock, NULL);
    return server;
}

void symbol_server_free(struct symbol_server *server)
{
    pthread_mutex_destroy(&server->lock);
    free(server->url);
    free(server->host);
    free(server);
}

/* Other threads wait for the answer to the first request, so a silent server gets only that one. */
static enum server_state learn_state(struct symbol_server *server, struct progress progress)
{
    pthread_mutex_lock(&server->lock);
    if (server->state == STATE_NOT_ASKED) {
        struct download marker = {server->url, TWO_TIER_MARKER, server->limits, progress};
        enum download_result result = download_probe(&marker, &server->failure);
        server->state = result == DOWNLOAD_UNREACHABLE ? STATE_GIVEN_UP
                        : result == DOWNLOAD_DONE      ? STATE_TWO_TIERS
                                                       : STATE_ONE_TIER;
    }
    enum server_state state = server->state;
    pthread_mutex_unlock(&server->lock);
    return state;
}

static void give_up(struct symbol_server *server, const struct error *error)
{
    pthread_mutex_lock(&server->lock);
    if (server->state != STATE_GIVEN_UP)
        server->failure = *error;
    server->state = STATE_GIVEN_UP;
    pthread_mutex_unlock(&server->lock);
}

/* The outcome of one request. */
struct reply {
    enum download_result result;
    char *where; /* "app.pdb from HOST" */
    struct source *source;
    struct error error;
};

static void ask(struct symbol_server *server, const struct pdb_query *query, const char *name,
                struct reply *reply)
{
    enum server_state state = learn_state(server, query->progress);
    reply->result = DOWNLOAD_UNREACHABLE;
    reply->where = text_format("%s from %s", name, server->host);
    if (state == STATE_GIVEN_UP)
        return;
    char *path = pdb_query_folder(query, state == STATE_TWO_TIERS);
    text_append(&path, "/%s", name);
    struct download download = {server->url, path, server->limits, query->progress};
    reply->result = download_pdb(&download, &reply->source, &reply->error);
    if (reply->result == DOWNLOAD_UNREACHABLE)
        give_up(server, &reply->error);
    free(path);
}

static void note_failure(const struct pdb_query *query, const struct reply *reply)
{
    if (reply->result == DOWNLOAD_REFUSED)
        pdb_query_refuse(query, reply->where, &reply->error);
    else if (reply->result == DOWNLOAD_FAILED)
        diagnostics_add(query->diagnostics, DIAGNOSTIC_SYMBOL_SERVER, "cannot fetch %s: %s",
                        reply->where, reply->error.message);
}

enum server_answer symbol_server_find(struct symbol_server *server, const struct pdb_query *query,
                                      struct pdb_file *file)
{
    struct reply plain = {0};
    struct reply compressed = {0};
    const struct reply *last = &plain;
    ask(server, query, query->name, &plain);
    /* Not only after 404: for a missing file, some servers give 403 and some a web page. */
    if (plain.result != DOWNLOAD_DONE) {
        ask(server, query, query->compressed_name, &compressed);
        last = &compressed;
    }
    bool is_found = last->result == DOWNLOAD_DONE &&
                    pdb_file_from_source(query, last->source, last->where, NULL, file);
    if (!is_found)
        note_failure(query, &plain);
    if (last->result != plain.result) /* one note is enough if both failed alike */
        note_failure(query, last);
    free(plain.where);
    free(compressed.where);
    if (last->result == DOWNLOAD_UNREACHABLE)
        return SERVER_GIVEN_UP;
    return is_found ? SERVER_FOUND : SERVER_NOT_FOUND;
}

void symbol_server_note_given_up(const struct symbol_server *server,
                                 struct diagnostics *diagnostics)
{
    diagnostics_add(diagnostics, DIAGNOSTIC_SYMBOL_SERVER,
                    "cannot fetch symbols from %s, so nothing more is asked of it: %s",
                    server->host, server->failure.message);
}
