#include "etl/symbols/server.h"

#include "etl/symbols/local_store.h"
#include "etl/symbols/symbol_path.h"

#include <pthread.h>

enum server_state {
    STATE_NOT_ASKED,
    STATE_ONE_TIER,
    STATE_TWO_TIERS,
    STATE_EITHER, /* it failed to say which */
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
                        : result == DOWNLOAD_FAILED    ? STATE_EITHER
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
                bool has_two_tiers, struct reply *reply)
{
    enum server_state state = learn_state(server, query->progress);
    reply->result = DOWNLOAD_UNREACHABLE;
    reply->where = text_format("%s from %s", name, server->host);
    if (state == STATE_GIVEN_UP)
        return;
    char *path = pdb_query_folder(query, has_two_tiers);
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

/* A file can be there by its plain name, or compressed. */
struct replies {
    struct reply plain;
    struct reply compressed;
    const struct reply *last;
};

static void free_replies(struct replies *replies)
{
    free(replies->plain.where);
    free(replies->compressed.where);
    *replies = (struct replies){0};
}

static void ask_for_both(struct symbol_server *server, const struct pdb_query *query,
                         bool has_two_tiers, struct replies *replies)
{
    ask(server, query, query->name, has_two_tiers, &replies->plain);
    replies->last = &replies->plain;
    /* Not only after 404: for a missing file, some servers give 403 and some a web page. */
    if (replies->plain.result != DOWNLOAD_DONE) {
        ask(server, query, query->compressed_name, has_two_tiers, &replies->compressed);
        replies->last = &replies->compressed;
    }
}

/* A server that answers 200 for every file has said nothing by doing so for the marker. */
static bool may_have_other_layout(enum server_state state, const struct replies *replies)
{
    enum download_result last = replies->last->result;
    if (state == STATE_TWO_TIERS)
        return replies->plain.result == DOWNLOAD_REFUSED && last == DOWNLOAD_REFUSED;
    return state == STATE_EITHER && last != DOWNLOAD_DONE;
}

enum server_answer symbol_server_find(struct symbol_server *server, const struct pdb_query *query,
                                      struct pdb_file *file)
{
    enum server_state state = learn_state(server, query->progress);
    struct replies replies = {0};
    ask_for_both(server, query, state == STATE_TWO_TIERS, &replies);
    if (may_have_other_layout(state, &replies)) {
        free_replies(&replies);
        ask_for_both(server, query, state != STATE_TWO_TIERS, &replies);
    }
    const struct reply *last = replies.last;
    bool is_found = last->result == DOWNLOAD_DONE &&
                    pdb_file_from_source(query, last->source, last->where, NULL, file);
    bool is_given_up = last->result == DOWNLOAD_UNREACHABLE;
    if (!is_found)
        note_failure(query, &replies.plain);
    if (last->result != replies.plain.result) /* one note is enough if both failed alike */
        note_failure(query, last);
    free_replies(&replies);
    if (is_given_up)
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
