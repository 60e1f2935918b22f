/* Lets the end-to-end tests call lib/symbols directly. It takes options as arguments, then one
 * command on each line of its input, and answers each with one line:
 *
 *     open PATH [BUILD-ID|- [PID [START END]]]  "ok SERIAL", or the module's problem
 *     name ADDRESS     frames, outermost first, separated by tabs: NAME or NAME|FILE|LINE
 *     offset OFFSET    the address of a place in the file
 *     unwind ADDRESS   the frame's address as "REGISTER+DISTANCE", from call frame information
 *     go ADDRESS       the frame's size and whether it is outermost, from Go's tables
 *     problem          "ok", or the module's problem
 *     await SECONDS    the number of unfinished downloads, and the version of the module's names
 *     process PID      starts to follow the code that a process generates
 *     jit ADDRESS      the name of that code
 *
 * Addresses and offsets are hexadecimal. "?" stands for no answer. */
#include <inttypes.h>

#include "lib/base/clock.h"
#include "lib/symbols/jit.h"
#include "lib/symbols/module.h"

static struct symbol_options options;
static struct module_set *set;
static struct module *module;
static struct jit_code *jit;

static uint64_t next_number(char **words, int base)
{
    const char *word = strsep(words, " ");
    return word ? strtoull(word, nullptr, base) : 0;
}

static void open_module(char *words)
{
    struct module_request request = {.path = slice_of(strsep(&words, " "))};
    for (const char *hex = strsep(&words, " "); hex && hex[0] && hex[1]; hex += 2)
        request.build_id.bytes[request.build_id.size++] =
            (char)strtoul((char[]){hex[0], hex[1], '\0'}, nullptr, 16);
    request.pid = (pid_t)next_number(&words, 10);
    request.start = next_number(&words, 16);
    request.end = next_number(&words, 16);
    module_release(module);
    module = module_open(set, &request);
    if (module_problem(module))
        puts(module_problem(module));
    else
        printf("ok %u\n", module_serial(module));
}

/* A damaged file can put any byte in a name. */
static void print_text(struct slice text)
{
    for (size_t i = 0; i < text.size; i++)
        putchar(text.data[i] >= ' ' && text.data[i] <= '~' ? text.data[i] : '.');
}

static void print_frames(uint64_t address)
{
    source_frames frames = {0};
    module_frames_at(module, address, &frames);
    for (size_t i = 0; i < frames.count; i++) {
        fputs(i ? "\t" : "", stdout);
        print_text(frames.items[i].name);
        if (options.lines) {
            putchar('|');
            print_text(frames.items[i].file);
            printf("|%u", frames.items[i].line);
        }
    }
    puts(frames.count ? "" : "?");
    ARRAY_FREE(&frames);
}

static void note_frame_address(Dwarf_Frame *row, void *context)
{
    Dwarf_Op *steps;
    size_t count;
    if (dwarf_frame_cfa(row, &steps, &count) == 0 && count)
        *(Dwarf_Op *)context = steps[0];
}

static void answer_about(const char *command, uint64_t address)
{
    Dwarf_Op rule = {0};
    struct go_frame go;
    const struct jit_function *function;
    if (strcmp(command, "name") == 0)
        print_frames(address);
    else if (strcmp(command, "offset") == 0 && module_address_of(module, address, &address))
        printf("%" PRIx64 "\n", address);
    else if (strcmp(command, "unwind") == 0 &&
             module_with_frame_rules(module, address, note_frame_address, &rule))
        printf("%" PRIu64 "+%" PRIu64 "\n", rule.number, rule.number2);
    else if (strcmp(command, "go") == 0 && module_go_frame(module, address, &go))
        printf("%u %d\n", go.size, go.is_outermost);
    else if (strcmp(command, "jit") == 0 &&
             (jit_code_refresh(jit), function = jit_code_find(jit, address, clock_now())))
        printf("%.*s\n", SLICE_ARGS(function->name));
    else
        puts("?");
}

static void answer(char *words)
{
    const char *command = strsep(&words, " ");
    if (strcmp(command, "open") == 0 && words) {
        open_module(words);
    } else if (strcmp(command, "problem") == 0) {
        puts(module_problem(module) ? module_problem(module) : "ok");
    } else if (strcmp(command, "await") == 0) {
        unsigned unfinished = module_set_await_downloads(set, next_number(&words, 10) * SECOND);
        printf("%u %u\n", unfinished, module_names_version(module));
    } else if (strcmp(command, "process") == 0) {
        jit_code_free(jit);
        jit = jit_code_new(&options, (pid_t)next_number(&words, 10), 0);
        puts("ok");
    } else {
        answer_about(command, next_number(&words, 16));
    }
}

int main(int count, char **arguments)
{
    for (int i = 1; i < count; i++) {
        options.lines |= strcmp(arguments[i], "--lines") == 0;
        options.live |= strcmp(arguments[i], "--live") == 0;
        options.no_inline |= strcmp(arguments[i], "--no-inline") == 0;
        if (strcmp(arguments[i - 1], "--symfs") == 0)
            options.symfs = arguments[i];
        if (strcmp(arguments[i], "--interactive") == 0)
            setlinebuf(stdout);
    }
    set = module_set_new(&options);
    char *line = nullptr;
    for (size_t size = 0; getline(&line, &size, stdin) > 0;) {
        line[strcspn(line, "\n")] = '\0';
        answer(line);
    }
    free(line);
    jit_code_free(jit);
    module_release(module);
    module_set_free(set);
    return 0;
}
