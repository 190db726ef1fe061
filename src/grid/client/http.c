#include "grid/client/http.h"

#include <curl/curl.h>

#include "base/number.h"
#include "base/os.h"

enum { MOST_REDIRECTS = 5 };

scrim_status sc_http_init(sc_http *http, scrim_context *context, scrim_error *error)
{
    *http = (sc_http){0};
    sc_text_init(&http->body, context);
    if (curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK) /* it counts its callers */
        return sc_fail(error, SCRIM_ERROR_IO, "libcurl cannot start");
    if ((http->curl = curl_easy_init()))
        return SCRIM_OK;
    curl_global_cleanup();
    return sc_grid_no_memory(context, error);
}

void sc_http_release(sc_http *http)
{
    if (!http->curl)
        return;
    curl_easy_cleanup(http->curl);
    curl_global_cleanup();
    sc_text_release(&http->body);
}

static size_t on_body(char *data, size_t unit, size_t size, void *user) /* NOLINT(*-non-const-parameter) */
{
    (void)unit;
    sc_http *http = user;
    http->heard_ms = sc_os_milliseconds();
    http->too_large = http->body.size + size > http->body.context->limits[SCRIM_LIMIT_GRID_BYTES];
    if (!http->too_large)
        sc_text_add(&http->body, (sc_str){data, size});
    return http->too_large || http->body.status != SCRIM_OK ? 0 : size;
}

static int on_progress(void *user, curl_off_t to_get, curl_off_t got, curl_off_t to_send, curl_off_t sent)
{
    (void)got;
    (void)to_send;
    (void)sent;
    sc_http *http = user;
    http->too_large |= to_get > 0 && (uint64_t)to_get > http->body.context->limits[SCRIM_LIMIT_GRID_BYTES];
    http->timed_out = sc_os_milliseconds() - http->heard_ms > (double)http->timeout_ms;
    return http->too_large || http->timed_out || sc_cancelled(http->body.context);
}

/* A proxy that the environment names would take these for its own machine. */
static bool is_loopback(const char *url)
{
    CURLU *parts = curl_url();
    char *host = NULL;
    if (parts && curl_url_set(parts, CURLUPART_URL, url, 0) == CURLUE_OK)
        curl_url_get(parts, CURLUPART_HOST, &host, 0);
    bool loopback = host && (strcmp(host, "127.0.0.1") == 0 || strcmp(host, "localhost") == 0 ||
                             strcmp(host, "[::1]") == 0);
    curl_free(host);
    curl_url_cleanup(parts);
    return loopback;
}

/* The server chooses the URLs, so they may name nothing but HTTP. */
static CURLcode perform(sc_http *http, const sc_http_request *request, sc_str body,
                        const struct curl_slist *headers)
{
    CURL *curl = http->curl;
    curl_easy_reset(curl);
    if (curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https") ||
        curl_easy_setopt(curl, CURLOPT_URL, request->url) ||
        curl_easy_setopt(curl, CURLOPT_RANGE, request->range) ||
        curl_easy_setopt(curl, CURLOPT_USERAGENT, "scrim/" SCRIM_VERSION) ||
        (is_loopback(request->url) && curl_easy_setopt(curl, CURLOPT_PROXY, "")))
        return CURLE_FAILED_INIT;
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, 1L);
    curl_easy_setopt(curl, CURLOPT_MAXREDIRS, (long)MOST_REDIRECTS);
    curl_easy_setopt(curl, CURLOPT_POSTREDIR, (long)CURL_REDIR_POST_ALL);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, http);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, on_progress);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, http);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    if (request->body) {
        curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, body.data);
        curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)body.size);
    }
    return curl_easy_perform(curl);
}

static void note_outcome(sc_http *http, CURLcode code)
{
    curl_off_t retry_after = 0;
    http->status = 0;
    if (code == CURLE_OK) {
        curl_easy_getinfo(http->curl, CURLINFO_RESPONSE_CODE, &http->status);
        curl_easy_getinfo(http->curl, CURLINFO_RETRY_AFTER, &retry_after);
    }
    http->retry_after = (uint64_t)SC_MAX(retry_after, 0);
    http->fault = curl_easy_strerror(http->timed_out ? CURLE_OPERATION_TIMEDOUT : code);
    http->hopeless = code == CURLE_UNSUPPORTED_PROTOCOL || code == CURLE_URL_MALFORMAT ||
                     code == CURLE_FAILED_INIT || code == CURLE_TOO_MANY_REDIRECTS ||
                     code == CURLE_PEER_FAILED_VERIFICATION;
}

scrim_status sc_http_send(sc_http *http, const sc_http_request *request, scrim_error *error)
{
    /* OpenSimulator refuses any other spelling, even one with a charset. */
    struct curl_slist no_expect = {"Expect:", NULL},
                      headers = {"Content-Type: application/llsd+xml", &no_expect};
    scrim_context *context = http->body.context;
    unsigned mark = sc_mark(context);
    sc_text body;
    sc_text_init(&body, context);
    scrim_status status = SCRIM_OK;
    if (request->body)
        status =
            scrim_llsd_write(context, request->body, SCRIM_LLSD_AS_XML, false, sc_text_writer(&body), error);
    if (status == SCRIM_OK && !sc_cancelled(context)) {
        double start = http->heard_ms = sc_os_milliseconds();
        sc_text_release(&http->body);
        http->timeout_ms = request->timeout_ms;
        http->too_large = http->timed_out = false;
        note_outcome(http, perform(http, request, sc_text_str(&body), &headers));
        http->elapsed_ms = sc_os_milliseconds() - start;
        if (http->too_large)
            status = sc_fail_limit(context, error, SCRIM_LIMIT_GRID_BYTES, "the reply is too large");
    }
    sc_text_release(&body);
    return sc_check(context, mark, status, error);
}

/* Takes `before`, and then a whole number. */
static bool take_number(sc_str *text, sc_str before, uint64_t *value)
{
    sc_number number;
    if (!sc_str_starts(*text, before))
        return false;
    size_t size = sc_number_parse(sc_str_slice(*text, before.size, text->size), &number);
    if (!size || !number.whole || number.negative || number.magnitude > INT64_MAX)
        return false;
    *text = sc_str_slice(*text, before.size + size, text->size);
    *value = number.magnitude;
    return true;
}

bool sc_http_content_range(const sc_http *http, uint64_t *start, uint64_t *end, uint64_t *total)
{
    struct curl_header *header;
    if (curl_easy_header(http->curl, "Content-Range", 0, CURLH_HEADER, -1, &header) != CURLHE_OK)
        return false;
    sc_str text = sc_str_from(header->value);
    *total = UINT64_MAX;
    return take_number(&text, SC_STR("bytes "), start) && take_number(&text, SC_STR("-"), end) &&
           (sc_str_equal(text, SC_STR("/*")) || take_number(&text, SC_STR("/"), total)) && *start < ++*end &&
           *end <= *total;
}

scrim_status sc_http_fail(const sc_http *http, uint32_t attempts, scrim_error *error)
{
    scrim_status status = http->status == SC_HTTP_NOT_FOUND ? SCRIM_ERROR_NOT_FOUND : SCRIM_ERROR_IO;
    if (http->status)
        sc_fail(error, status, "the server answered %ld", http->status);
    else
        sc_fail(error, status, "%s", http->fault);
    return attempts > 1 ? sc_grid_within(error, status, "after %u attempts", attempts) : status;
}
