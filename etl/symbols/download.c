#include "etl/symbols/download.h"

#ifdef HAVE_LIBCURL

#include "base/memory.h"
#include "base/platform.h"

#include <curl/curl.h>
#include <pthread.h>
#include <strings.h>

enum {
    MAX_REDIRECTS = 5,
    TIMEOUT_SECONDS = 30, /* for a connection, and for a transfer that has stalled */
    HTTP_OK = 200,
    HTTP_NOT_FOUND = 404,
};

/* Larger than any real PDB. It keeps an endless response from filling the disk. */
#define MAX_PDB_SIZE (UINT64_C(32) << 30)

struct transfer {
    const struct download *download;
    char *activity;
    int file;
    uint64_t size;
    struct error *error; /* set by receive() when it refuses data */
};

static void set_up_library(void)
{
    curl_global_init(CURL_GLOBAL_DEFAULT);
}

static size_t receive(char *bytes, size_t unit, size_t count, void *context)
{
    struct transfer *transfer = context;
    size_t size = unit * count;
    transfer->size += size;
    if (transfer->size > MAX_PDB_SIZE)
        return error_set(transfer->error, ERROR_UNSUPPORTED, "the file is larger than 32 GB");
    if (!platform_write(transfer->file, bytes, size))
        return error_from_errno(transfer->error, "cannot write to a temporary file in TMPDIR");
    return size;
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

static void configure(CURL *curl, struct transfer *transfer)
{
    const struct download *download = transfer->download;
    char *name = memory_check(curl_easy_escape(curl, download->name, 0));
    char *url = text_format("%s/%s/%s/%s", download->server, name, download->key, name);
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
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, (long)TIMEOUT_SECONDS);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, (long)TIMEOUT_SECONDS);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1024L);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, receive);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, transfer);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, report_progress);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, transfer);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    free(url);
    curl_free(name);
}

static enum download_result classify_result(CURLcode code, long status, struct error *error)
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
    default:
        error_set(error, ERROR_SYSTEM, "%s", curl_easy_strerror(code));
        return DOWNLOAD_UNREACHABLE;
    }
}

const bool download_is_possible = true;

enum download_result download_pdb(const struct download *download, struct source **file,
                                  struct error *error)
{
    /* Not every build of libcurl can set itself up from several threads at once. */
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, set_up_library);
    struct transfer transfer = {download, .file = platform_open_temporary(), .error = error};
    if (transfer.file < 0) {
        error_from_errno(error, "cannot make a temporary file in TMPDIR");
        return DOWNLOAD_UNREACHABLE;
    }
    transfer.activity = text_format("fetching %s", download->name);
    error_set(error, ERROR_SYSTEM, "the answer could not be decoded");
    CURL *curl = memory_check(curl_easy_init());
    configure(curl, &transfer);
    CURLcode code = curl_easy_perform(curl);
    long status = 0;
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
    curl_easy_cleanup(curl);
    free(transfer.activity);

    enum download_result result = classify_result(code, status, error);
    if (result == DOWNLOAD_DONE)
        *file = source_from_file(transfer.file, transfer.size);
    else
        platform_close(transfer.file);
    return result;
}

#else

const bool download_is_possible = false;

enum download_result download_pdb(const struct download *download, struct source **file,
                                  struct error *error)
{
    (void)download, (void)file;
    error_set(error, ERROR_UNSUPPORTED,
              "this etlcmp was built without libcurl; rebuild it with -Dsymbol_servers=enabled");
    return DOWNLOAD_UNREACHABLE;
}

#endif
