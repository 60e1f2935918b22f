/* Taking credentials from the environment. */
#include "cmd/session/credentials.h"

#include "lib/base/decode.h"

enum {
    LONGEST_SECRET = 16 << 10
};

static struct error *read_secret(const char *path, char **secret)
{
    struct input input;
    TRY(input_open(&input, path));
    struct slice text;
    struct error *error = input_decode(&input) ?: input_peek(&input, LONGEST_SECRET + 1, &text);
    if (!error && (text.size > LONGEST_SECRET || memchr(text.data, '\0', text.size)))
        error = error_new("%s is not a short text file", path);
    if (!error)
        *secret = memory_format("%.*s", SLICE_ARGS(slice_trim(text)));
    input_close(&input);
    return error;
}

static struct error *take(const char *variable, char **secret)
{
    char *file_variable = memory_format("%s_FILE", variable);
    const char *value = getenv(variable), *path = getenv(file_variable);
    struct error *error = nullptr;
    if (value && *value && path && *path)
        error = error_new("set %s or %s, not both", variable, file_variable);
    else if (path && *path)
        error = error_context(read_secret(path, secret), "%s", file_variable);
    else if (value && *value)
        *secret = memory_copy_string(value);
    unsetenv(variable);
    unsetenv(file_variable);
    free(file_variable);
    return error;
}

struct error *credentials_take(struct credentials *credentials)
{
    *credentials = (struct credentials){0};
    TRY(take("CFLAME_PUSH_USER", &credentials->user));
    TRY(take("CFLAME_PUSH_PASSWORD", &credentials->password));
    TRY(take("CFLAME_PUSH_TOKEN", &credentials->token));
    if (credentials->token && (credentials->user || credentials->password))
        return error_new("set CFLAME_PUSH_TOKEN, or a user and password, not both");
    if (!credentials->user != !credentials->password)
        return error_new("CFLAME_PUSH_USER and CFLAME_PUSH_PASSWORD go together");
    return nullptr;
}

void credentials_deinit(struct credentials *credentials)
{
    free(credentials->user);
    free(credentials->password);
    free(credentials->token);
}
