/* The credentials for pushing. They never come from the command line, which every user can read.
 */
#pragma once

#include "lib/base/error.h"

/* Each may be nullptr. */
struct credentials {
    char *user, *password, *token;
};

/* Reads CFLAME_PUSH_USER, CFLAME_PUSH_PASSWORD and CFLAME_PUSH_TOKEN, or the files that those names
 * with _FILE added give. The variables are then unset, so that no child inherits them. Call it
 * before starting threads, and call credentials_deinit() even if it fails. */
[[nodiscard]] struct error *credentials_take(struct credentials *credentials);

void credentials_deinit(struct credentials *credentials);
