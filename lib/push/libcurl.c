/* Loading libcurl. */
#include "lib/push/libcurl.h"

#include <dlfcn.h>

struct libcurl libcurl;

#define BIND(name) &&(*(void **)&libcurl.name = dlsym(handle, "curl_" #name))

struct error *libcurl_load(void)
{
    void *handle = dlopen(LIBCURL_FILE, RTLD_NOW);
    if (handle LIBCURL_CALLS(BIND) BIND(easy_setopt) BIND(easy_getinfo))
        return nullptr;
    return error_new("pushing needs libcurl (on Debian or Ubuntu: apt-get install curl): %s",
                     dlerror());
}
