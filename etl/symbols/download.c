#include "etl/symbols/download.h"

#ifdef HAVE_LIBCURL

#include "base/memory.h"
#include "base/platform.h"
#include "etl/pdb/msf.h"
#include "etl/symbols/pdb_file.h"

#include <curl/curl.h>
#include <pthread.h>
#include <strings.h>

enum {
    MAX_REDIRECTS = 5,
    HTTP_OK = 200,
    HTTP_CLIENT_ERROR = 400,
    HTTP_NOT_FOUND = 404,
    HTTP_SERVER_ERROR = 500,
};

/* Larger than any real PDB. It keeps an endless response from filling the disk. */
#define MAX_PDB_SIZE (UINT64_C(32) << 30)

struct transfer {
    const struct download *download;
    curl_write_callback receive;
    struct error *error; /* set by `receive` when it refuses data */
    char *activity;
    bool is_web_page;

    int file;
    uint64_t size;
    uint8_t head[MSF_SIGNATURE_SIZE];
    bool is_refused; /* for its first bytes */
};

static void set_up_library(void)
{
    curl_global_init(CURL_GLOBAL_DEFAULT);
}

static bool check_head(struct transfer *transfer)
{
    struct bytes head = {transfer->head, (size_t)MIN(transfer->size, sizeof transfer->head)};
    transfer->is_refused = !pdb_file_check_head(head, transfer->error);
    return !transfer->is_refused;
}

/* libcurl ends a transfer when this returns less than it was given. */
static size_t receive_pdb(char *bytes, size_t unit, size_t count, void *context)
{
    struct transfer *transfer = context;
    size_t size = unit * count;
    bool lacked_head = transfer->size < sizeof transfer->head;
    if (lacked_head)
        memcpy(transfer->head + transfer->size, bytes,
               MIN(size, sizeof transfer->head - (size_t)transfer->size));
    transfer->size += size;
    if (lacked_head && transfer->size >= sizeof transfer->head && !check_head(transfer))
        return 0;
    if (transfer->size > MAX_PDB_SIZE)
        return error_set(transfer->error, ERROR_UNSUPPORTED, "the file is larger than 32 GB");
    if (!platform_write(transfer->file, bytes, size))
        return error_from_errno(transfer->error, "cannot write to a temporary file in TMPDIR");
    return size;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): libcurl fixes the type. */
static size_t receive_nothing(char *bytes, size_t unit, size_t count, void *context)
{
    (void)bytes, (void)unit, (void)count, (void)context;
    return 0;
}

static int report_progress(void *context, curl_off_t total, curl_off_t done, curl_off_t to_send,
                           curl_off_t sent)
{
    (void)to_send, (void)sent;
    const struct transfer *transfer = context;
    progress_report(&transfer->download->progress, transfer->activity, (uint64_t)done,
                    (uint64_t)total);
    return 0;
}

static char *make_url(CURL *curl, const struct download *download)
{
    char *url = text_copy(download->server);
    char *path = text_copy(download->path);
    for (char *rest = path; rest;) {
        char *part = memory_check(curl_easy_escape(curl, text_cut(&rest, '/'), 0));
        text_append(&url, "/%s", part);
        curl_free(part);
    }
    free(path);
    return url;
}

static void configure(CURL *curl, struct transfer *transfer)
{
    const struct download_limits *limits = &transfer->download->limits;
    char *url = make_url(curl, transfer->download);
    curl_easy_setopt(curl, CURLOPT_URL, url);
    /* Large servers redirect to their storage. A secure request stays secure. */
    bool is_secure = strncasecmp(url, "https:", strlen("https:")) == 0;
#if LIBCURL_VERSION_NUM >= 0x075500
    curl_easy_setopt(curl, CURLOPT_REDIR_PROTOCOLS_STR, is_secure ? "https" : "http,https");
#else
    curl_easy_setopt(curl, CURLOPT_REDIR_PROTOCOLS,
                     (long)(CURLPROTO_HTTPS | (is_secure ? 0 : CURLPROTO_HTTP)));
#endif
    curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, 1L);
    curl_easy_setopt(curl, CURLOPT_MAXREDIRS, (long)MAX_REDIRECTS);
    curl_easy_setopt(curl, CURLOPT_FAILONERROR, 1L);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "etlcmp");
    curl_easy_setopt(curl, CURLOPT_ACCEPT_ENCODING, "");
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, limits->slow_seconds);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, limits->slow_seconds);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, limits->least_kb_per_second * 1024);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT, limits->total_seconds);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, transfer->receive);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, transfer);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, report_progress);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, transfer);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    free(url);
}

static enum download_result classify_result(CURLcode code, long status,
                                            struct download_limits limits, struct error *error)
{
    switch (code) {
    case CURLE_OK:
    case CURLE_HTTP_RETURNED_ERROR:
        if (status == HTTP_OK)
            return DOWNLOAD_DONE;
        error_set(error, ERROR_SYSTEM, "the server answered with HTTP status %ld", status);
        return status == HTTP_NOT_FOUND ? DOWNLOAD_ABSENT : DOWNLOAD_FAILED;
    case CURLE_WRITE_ERROR:
        return DOWNLOAD_FAILED;
    case CURLE_PARTIAL_FILE:
    case CURLE_RECV_ERROR:
    case CURLE_GOT_NOTHING:
        error_set(error, ERROR_SYSTEM, "the download was cut short; run again to retry");
        return DOWNLOAD_FAILED;
    case CURLE_TOO_MANY_REDIRECTS:
    case CURLE_UNSUPPORTED_PROTOCOL:
        error_set(error, ERROR_SYSTEM, "a redirect was not followed: %s", curl_easy_strerror(code));
        return DOWNLOAD_FAILED;
    case CURLE_OPERATION_TIMEDOUT:
        error_set(error, ERROR_SYSTEM,
                  "it timed out (it was silent or under %ld KB/s for %ld s, or took %ld s over one "
                  "file); "
                  "run again to retry, or take it out of the symbol path",
                  limits.least_kb_per_second, limits.slow_seconds, limits.total_seconds);
        return DOWNLOAD_UNREACHABLE;
    default:
        error_set(error, ERROR_SYSTEM, "%s", curl_easy_strerror(code));
        return DOWNLOAD_UNREACHABLE;
    }
}

/* `*status` is the HTTP status of the last reply, or 0 if there was none. */
static CURLcode perform(struct transfer *transfer, long *status)
{
    /* Not every build of libcurl can set itself up from several threads at once. */
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, set_up_library);
    transfer->activity = text_format("fetching %s", text_base_name(transfer->download->path));
    error_set(transfer->error, ERROR_SYSTEM, "the answer could not be decoded");
    CURL *curl = memory_check(curl_easy_init());
    configure(curl, transfer);
    CURLcode code = curl_easy_perform(curl);
    const char *type = NULL;
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, status);
    curl_easy_getinfo(curl, CURLINFO_CONTENT_TYPE, &type);
    transfer->is_web_page = type && strncasecmp(type, "text/html", strlen("text/html")) == 0;
    curl_easy_cleanup(curl);
    free(transfer->activity);
    return code;
}

const bool download_is_possible = true;

enum download_result download_pdb(const struct download *download, struct source **file,
                                  struct error *error)
{
    struct transfer transfer = {download, receive_pdb, error, .file = platform_open_temporary()};
    if (transfer.file < 0) {
        error_from_errno(error, "cannot make a temporary file in TMPDIR");
        return DOWNLOAD_UNREACHABLE;
    }
    long status = 0;
    CURLcode code = perform(&transfer, &status);
    enum download_result result = classify_result(code, status, download->limits, error);
    /* A very short reply ends before receive_pdb() has enough to check. */
    if (transfer.is_refused || (result == DOWNLOAD_DONE && !check_head(&transfer)))
        result = DOWNLOAD_REFUSED;
    if (result == DOWNLOAD_DONE)
        *file = source_from_file(transfer.file, transfer.size);
    else
        platform_close(transfer.file);
    return result;
}

/* It starts a GET and drops the body, since not every server answers HEAD. */
enum download_result download_probe(const struct download *download, struct error *error)
{
    struct transfer transfer = {download, receive_nothing, error};
    long status = 0;
    CURLcode code = perform(&transfer, &status);
    enum download_result result = classify_result(code == CURLE_WRITE_ERROR ? CURLE_OK : code,
                                                  status, download->limits, error);
    bool is_refusal =
        result == DOWNLOAD_FAILED && status >= HTTP_CLIENT_ERROR && status < HTTP_SERVER_ERROR;
    return is_refusal || (result == DOWNLOAD_DONE && transfer.is_web_page) ? DOWNLOAD_ABSENT
                                                                           : result;
}

#else

const bool download_is_possible = false;

enum download_result download_probe(const struct download *download, struct error *error)
{
    (void)download;
    error_set(error, ERROR_UNSUPPORTED,
              "this etlcmp was built without libcurl; rebuild it with -Dsymbol_servers=enabled");
    return DOWNLOAD_UNREACHABLE;
}

enum download_result download_pdb(const struct download *download, struct source **file,
                                  struct error *error)
{
    (void)file;
    return download_probe(download, error);
}

#endif
