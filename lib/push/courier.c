/* HTTP to the Push API. */
#include "lib/push/courier.h"

#include <arpa/inet.h>
#include <ctype.h>

#include "lib/base/buffer.h"
#include "lib/base/clock.h"
#include "lib/push/libcurl.h"

#define PUSH_PATH "/push.v1.PusherService/Push"
constexpr uint64_t FIRST_PAUSE = 250 * MILLISECOND;
constexpr uint64_t LONGEST_PAUSE = 60 * SECOND;

enum {
    TIMEOUT_SECONDS = 30,
    LONGEST_RETRY_AFTER = 900, /* seconds; the server refuses what is an hour old */
    LONGEST_ANSWER = 600,      /* that is shown */
    MOST_ANSWER_BYTES = 64 << 10,
};

struct courier {
    CURL *curl;
    struct curl_slist *headers;
    char *recipient;
    char *secret; /* the token or password, which no reason may repeat */
    uint64_t backoff;
    const _Atomic uint64_t *deadline;
    struct buffer answer, reason;
    char trouble[CURL_ERROR_SIZE];
};

/* ---- Setting up ---- */

/* Returns nullptr if the URL has no such part. */
static char *url_part(CURLU *url, CURLUPart part)
{
    char *theirs = nullptr;
    char *text = libcurl.url_get(url, part, &theirs, 0) ? nullptr : memory_copy_string(theirs);
    libcurl.free(theirs);
    return text;
}

static bool url_has(CURLU *url, CURLUPart part, const char *value)
{
    char *text = url_part(url, part);
    bool has = text && (!value || strcmp(text, value) == 0);
    free(text);
    return has;
}

static bool is_loopback(CURLU *url)
{
    char *host = url_part(url, CURLUPART_HOST);
    struct in_addr address;
    bool is_127 =
        host && inet_pton(AF_INET, host, &address) == 1 && ntohl(address.s_addr) >> 24 == 127;
    free(host);
    return is_127 || url_has(url, CURLUPART_HOST, "localhost") ||
           url_has(url, CURLUPART_HOST, "[::1]");
}

/* Messages leave the URL out, in case it does hold a password. */
static struct error *check_url(CURLU *url, const struct endpoint *endpoint)
{
    if (libcurl.url_set(url, CURLUPART_URL, endpoint->url, 0) != CURLUE_OK ||
        !(url_has(url, CURLUPART_SCHEME, "http") || url_has(url, CURLUPART_SCHEME, "https")))
        return error_new("expected the server's address, such as http://localhost:4040");
    if (url_has(url, CURLUPART_USER, nullptr) || url_has(url, CURLUPART_PASSWORD, nullptr))
        return error_new("every user can read a command line, so the URL must not hold "
                         "credentials; set CFLAME_PUSH_USER and CFLAME_PUSH_PASSWORD");
    if (url_has(url, CURLUPART_QUERY, nullptr) || url_has(url, CURLUPART_FRAGMENT, nullptr))
        return error_new("the server's address takes no '?' or '#' part");
    if ((endpoint->user || endpoint->token) && url_has(url, CURLUPART_SCHEME, "http") &&
        !is_loopback(url) && !endpoint->allow_cleartext)
        return error_new("http would send the credentials unencrypted; use https, or "
                         "--push-cleartext on a network that you trust");
    return nullptr;
}

static struct error *aim(struct courier *courier, const struct endpoint *endpoint)
{
    CURLU *url = libcurl.url();
    if (!url)
        memory_exhausted();
    struct error *error = check_url(url, endpoint);
    if (!error && is_loopback(url)) /* a proxy would see the credentials, and reach another host */
        libcurl.easy_setopt(courier->curl, CURLOPT_NOPROXY, "*");
    libcurl.url_cleanup(url);

    struct slice base = slice_of(endpoint->url);
    slice_strip_suffix(&base, SLICE("/"));
    slice_strip_suffix(&base, SLICE(PUSH_PATH));
    char *whole = memory_format("%.*s" PUSH_PATH, SLICE_ARGS(base));
    libcurl.easy_setopt(courier->curl, CURLOPT_URL, whole);
    courier->recipient =
        memory_format("%s %s %s", whole, endpoint->tenant ?: "", endpoint->user ?: "");
    free(whole);
    return error;
}

static void add_header(struct courier *courier, const char *start, const char *value)
{
    char *line = memory_format("%s%s", start, value);
    courier->headers = libcurl.slist_append(courier->headers, line);
    free(line);
    if (!courier->headers)
        memory_exhausted();
}

/* libcurl sends a header as it is given, line ends and all. */
static struct error *add_users_header(struct courier *courier, const char *start, const char *what,
                                      const char *value)
{
    if (!value)
        return nullptr;
    size_t visible = 0;
    while (isgraph((uint8_t)value[visible]))
        visible++;
    if (visible == 0 || value[visible])
        return error_new("the %s must be visible ASCII characters, with no spaces", what);
    add_header(courier, start, value);
    return nullptr;
}

static struct error *identify(struct courier *courier, const struct endpoint *endpoint)
{
    TRY(add_users_header(courier, "X-Scope-OrgID: ", "tenant", endpoint->tenant));
    TRY(add_users_header(courier, "Authorization: Bearer ", "token", endpoint->token));
    if (endpoint->user && strchr(endpoint->user, ':'))
        return error_new("basic authentication allows no ':' in the user's name");
    if (endpoint->user) {
        libcurl.easy_setopt(courier->curl, CURLOPT_USERNAME, endpoint->user);
        libcurl.easy_setopt(courier->curl, CURLOPT_PASSWORD, endpoint->password);
    }
    const char *secret = endpoint->token ?: endpoint->password;
    courier->secret = secret ? memory_copy_string(secret) : nullptr;
    return nullptr;
}

static size_t keep_answer(char *bytes, [[maybe_unused]] size_t one, size_t size, void *context)
{
    struct courier *courier = context;
    if (courier->answer.size < MOST_ANSWER_BYTES)
        buffer_add(&courier->answer, (struct slice){bytes, size});
    return size;
}

static int is_overdue(void *context, [[maybe_unused]] curl_off_t to_get,
                      [[maybe_unused]] curl_off_t got, [[maybe_unused]] curl_off_t to_send,
                      [[maybe_unused]] curl_off_t sent)
{
    const struct courier *courier = context;
    return clock_now() > *courier->deadline;
}

/* libcurl's defaults do the rest: it verifies certificates and follows no redirection. */
static void set_options(struct courier *courier, const struct endpoint *endpoint)
{
    add_header(courier, "Content-Type: ", "application/proto");
    add_header(courier, "Content-Encoding: ", "gzip");
    add_header(courier, "Expect:", "");
    CURL *curl = courier->curl;
    libcurl.easy_setopt(curl, CURLOPT_HTTPHEADER, courier->headers);
    libcurl.easy_setopt(curl, CURLOPT_USERAGENT, "cflame/" CFLAME_VERSION);
    libcurl.easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    libcurl.easy_setopt(curl, CURLOPT_TIMEOUT, (long)TIMEOUT_SECONDS);
    libcurl.easy_setopt(curl, CURLOPT_ERRORBUFFER, courier->trouble);
    libcurl.easy_setopt(curl, CURLOPT_WRITEFUNCTION, keep_answer);
    libcurl.easy_setopt(curl, CURLOPT_WRITEDATA, courier);
    libcurl.easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, is_overdue);
    libcurl.easy_setopt(curl, CURLOPT_XFERINFODATA, courier);
    libcurl.easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    if (endpoint->authority) {
        libcurl.easy_setopt(curl, CURLOPT_CAINFO, endpoint->authority);
        libcurl.easy_setopt(curl, CURLOPT_CAPATH, nullptr);
    }
}

struct error *courier_new(const struct endpoint *endpoint, struct courier **result)
{
    TRY(libcurl_load());
    struct courier *courier = memory_zeroed(1, sizeof *courier);
    courier->curl = libcurl.easy_init();
    if (!courier->curl)
        memory_exhausted();
    struct error *error = aim(courier, endpoint) ?: identify(courier, endpoint);
    if (error) {
        courier_free(courier);
        return error;
    }
    set_options(courier, endpoint);
    *result = courier;
    return nullptr;
}

void courier_free(struct courier *courier)
{
    if (!courier)
        return;
    libcurl.easy_cleanup(courier->curl);
    libcurl.slist_free_all(courier->headers);
    free(courier->recipient);
    free(courier->secret);
    buffer_deinit(&courier->answer);
    buffer_deinit(&courier->reason);
    free(courier);
}

const char *courier_recipient(const struct courier *courier)
{
    return courier->recipient;
}

/* ---- Posting ---- */

static enum outcome judge(CURLcode code, long status)
{
    if (code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE)
        return OUTCOME_MISDIRECTED;
    if (code != CURLE_OK || status == 408 || status == 429 || status == 499 || status >= 500)
        return OUTCOME_TRY_AGAIN;
    if (status / 100 == 2)
        return OUTCOME_ACCEPTED;
    return status == 400 || status == 413 || status == 422 ? OUTCOME_REFUSED : OUTCOME_MISDIRECTED;
}

/* An answer is left out if it quotes the request's credentials, in the clear or as a header. */
static const char *explain(struct courier *courier, CURLcode code, long status)
{
    if (code == CURLE_ABORTED_BY_CALLBACK)
        return "the server did not answer in time";
    if (code != CURLE_OK)
        return courier->trouble[0] ? courier->trouble : libcurl.easy_strerror(code);

    struct slice answer = slice_trim(buffer_slice(&courier->answer));
    if (courier->secret &&
        (slice_find(answer, slice_of(courier->secret)) || slice_find(answer, SLICE("Basic "))))
        answer.size = 0;
    answer = slice_take(slice_trim(slice_split(&answer, '\n')), LONGEST_ANSWER);
    courier->reason.size = 0;
    buffer_format(&courier->reason, "the server answered %ld%s%.*s", status,
                  answer.size ? ": " : "", SLICE_ARGS(answer));
    return buffer_string(&courier->reason);
}

uint64_t courier_asked_pause(const struct courier *courier)
{
    curl_off_t asked = 0;
    libcurl.easy_getinfo(courier->curl, CURLINFO_RETRY_AFTER, &asked);
    return (uint64_t)MIN(MAX(asked, 0), LONGEST_RETRY_AFTER) * SECOND;
}

/* Between half of the back-off and all of it, so that a fleet does not return in step. */
static uint64_t next_pause(struct courier *courier)
{
    courier->backoff = MIN(MAX(courier->backoff * 2, FIRST_PAUSE), LONGEST_PAUSE);
    uint64_t pause = courier->backoff / 1000 * (500 + arc4random_uniform(500));
    return MAX(pause, courier_asked_pause(courier));
}

struct receipt courier_post(struct courier *courier, struct slice request,
                            const _Atomic uint64_t *deadline)
{
    courier->deadline = deadline;
    courier->answer.size = 0;
    libcurl.easy_setopt(courier->curl, CURLOPT_POSTFIELDS, request.data);
    libcurl.easy_setopt(courier->curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)request.size);
    CURLcode code = libcurl.easy_perform(courier->curl);
    long status = 0;
    libcurl.easy_getinfo(courier->curl, CURLINFO_RESPONSE_CODE, &status);

    struct receipt receipt = {judge(code, status), explain(courier, code, status)};
    if (receipt.outcome == OUTCOME_ACCEPTED || receipt.outcome == OUTCOME_REFUSED)
        courier->backoff = 0;
    else
        receipt.pause = next_pause(courier);
    return receipt;
}

struct error *courier_deliver(struct courier *courier, struct slice request, uint64_t patience)
{
    _Atomic uint64_t deadline = clock_now() + patience;
    for (;;) {
        struct receipt receipt = courier_post(courier, request, &deadline);
        if (receipt.outcome == OUTCOME_ACCEPTED)
            return nullptr;
        if (receipt.outcome != OUTCOME_TRY_AGAIN || clock_now() + receipt.pause >= deadline)
            return error_new("%s", receipt.reason);
        struct timespec pause = clock_timespec(receipt.pause);
        nanosleep(&pause, nullptr);
    }
}
