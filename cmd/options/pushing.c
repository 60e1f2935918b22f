/* The options for sending profiles to a Pyroscope server. */
#include "cmd/options/pushing.h"

#include "cmd/session/pipeline.h"

#define FIELD(name) offsetof(struct pipeline, push.name)

static const struct option options[] = {
    {"push", 0, "URL",
     "send the profile to this Pyroscope server, with the environment's CFLAME_PUSH_TOKEN, or "
     "CFLAME_PUSH_USER and CFLAME_PUSH_PASSWORD",
     option_string, FIELD(endpoint.url)},
    {"label", 0, "KEY=VALUE", "label what is pushed; can be repeated", option_list, FIELD(labels)},
    {"label-threads", 0, nullptr, "label each stack with its thread's name", option_flag,
     FIELD(label_threads)},
    {"tenant", 0, "NAME", "push as this tenant", option_string, FIELD(endpoint.tenant)},
    {"push-ca", 0, "FILE", "trust these certificates instead of the system's", option_string,
     FIELD(endpoint.authority)},
    {"push-cleartext", 0, nullptr, "allow credentials over plain http", option_flag,
     FIELD(endpoint.allow_cleartext)},
};

const struct option_group pushing_options = OPTION_GROUP("Pushing", options);
