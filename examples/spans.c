/* A program that says what it is doing.
 *
 *     cc spans.c $(pkg-config --cflags --libs cflame) -o spans && ./spans
 *     cflame-render spans.mm_profdata -o spans.svg
 */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include <cflame.h>

static void parse(void)
{
    CFLAME_SCOPE(__func__);
    usleep(10000);
}

static void compile(const char *file)
{
    CFLAME_NAMED_SCOPE(span, "compile");
    cflame_span_argument(&span, file);
    parse();
    usleep(20000);
    CFLAME_INTEGER("object size", 1024 * strlen(file), file);
}

int main(void)
{
    int error = cflame_spans_start("spans.mm_profdata", nullptr);
    if (!error) {
        compile("main.c");
        CFLAME_INSTANT("cache miss", "parser.c");
        compile("parser.c");
        error = cflame_spans_stop();
    }
    if (error)
        fprintf(stderr, "spans.mm_profdata: %s\n", strerror(error));
    return error != 0;
}
