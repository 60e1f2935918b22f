/* Names for kernel addresses. */
#include <sys/utsname.h>

#include "lib/symbols/kernel.h"
#include "tests/symbols/scratch.h"

TestSuite(kernel_symbols, .init = scratch_enter, .fini = scratch_leave);

#define LIST                                                                                       \
    "0000000000000000 A fixed_percpu_data\n"                                                       \
    "ffffffff81000000 T _text\n"                                                                   \
    "ffffffff81000000 T startup_64\n"                                                              \
    "ffffffff81000100 t __memcpy_local\n"                                                          \
    "ffffffff81000100 T __memcpy\n"                                                                \
    "ffffffff81000100 W memcpy\n"                                                                  \
    "ffffffff81003000 T _etext\n"                                                                  \
    "ffffffff82000000 D jiffies\n"                                                                 \
    "ffffffffc0002000 t ext4_iget\t[ext4]\n"                                                       \
    "ffffffffc0000000 t ext4_sync\t[ext4]\n"                                                       \
    "ffffffffc0009000 t bpf_prog_1_filter\t[bpf]\n"                                                \
    "ffffffffc000f000 t bpf_prog_2_count\t[bpf]\n"

static struct kernel_identity booted_at(uint64_t address)
{
    return (struct kernel_identity){.build_id = build_id_of(SLICE("\xab\xcd")),
                                    .anchor = SLICE("_text"),
                                    .anchor_address = address};
}

static struct kernel_symbols *load(struct symbol_options options, struct kernel_identity recorded)
{
    struct kernel_symbols *symbols;
    struct error *error = kernel_symbols_load(&options, &recorded, &symbols);
    cr_assert_null(error, "%s", error ? error->message : "");
    return symbols;
}

static void expect_refusal(struct symbol_options options, struct kernel_identity recorded,
                           const char *reason)
{
    struct kernel_symbols *symbols;
    struct error *error = kernel_symbols_load(&options, &recorded, &symbols);
    cr_assert(error && !symbols);
    cr_expect(strstr(error->message, reason), "%s", error->message);
    error_free(error);
}

static void expect_name(const struct kernel_symbols *symbols, uint64_t address,
                        const char *expected)
{
    struct kernel_symbol symbol;
    char found[80] = "?";
    if (kernel_symbols_find(symbols, address, &symbol))
        snprintf(found, sizeof found, "%.*s:%.*s", SLICE_ARGS(symbol.module),
                 SLICE_ARGS(symbol.name));
    cr_expect_str_eq(found, expected);
}

Test(kernel_symbols, names_code_and_nothing_else)
{
    scratch_write("list", "w", SLICE(LIST));
    struct kernel_symbols *symbols =
        load((struct symbol_options){.kallsyms = "list"}, booted_at(0xffffffff81000000));
    expect_name(symbols, 0x10, "?");
    expect_name(symbols, 0xffffffff81000000, ":startup_64");
    expect_name(symbols, 0xffffffff81002fff, ":memcpy");
    expect_name(symbols, 0xffffffff81003000, "?");
    expect_name(symbols, 0xffffffff82000001, "?");
    expect_name(symbols, 0xffffffffc0001fff, "ext4:ext4_sync");
    expect_name(symbols, 0xffffffffc0002010, "ext4:ext4_iget");
    expect_name(symbols, 0xffffffffc0005000, "?");
    expect_name(symbols, 0xffffffffc0009010, "bpf:bpf_prog_1_filter");
    expect_name(symbols, 0xffffffffc000c000, "?");
    expect_name(symbols, UINT64_MAX, "?");
    kernel_symbols_free(symbols);
}

Test(kernel_symbols, reads_a_list_as_an_editor_saved_it)
{
    scratch_write("list", "w",
                  SLICE("\xef\xbb\xbf"
                        "FFFFFFFF81000000 T first\r\n\r\n$ sudo cat /proc/kallsyms\r"
                        "  ffffffffc0000000  t  second   [ext4]  "));
    struct kernel_symbols *symbols =
        load((struct symbol_options){.kallsyms = "list"}, booted_at(0));
    expect_name(symbols, 0xffffffff81000001, ":first");
    expect_name(symbols, 0xffffffffc0000001, "ext4:second");
    kernel_symbols_free(symbols);
}

Test(kernel_symbols, refuses_a_list_that_would_give_wrong_names)
{
    struct symbol_options options = {.kallsyms = "list"};
    expect_refusal(options, booted_at(0), "cannot read list");
    scratch_write("list", "w", SLICE("0000000000000000 T _text\n0000000000000000 T memcpy\n"));
    expect_refusal(options, booted_at(0), "no kernel addresses");
    scratch_write("list", "w", SLICE(LIST));
    expect_refusal(options, booted_at(0xffffffff9a000000), "not from the boot");
}

Test(kernel_symbols, uses_the_running_kernel_only_if_it_was_recorded)
{
    expect_refusal((struct symbol_options){0}, booted_at(0xffffffff81000000), "running kernel");
    struct utsname system;
    uname(&system);
    struct kernel_identity no_anchor = {.release = slice_of(system.release)};
    expect_refusal((struct symbol_options){0}, no_anchor, "where the kernel was loaded");
}

Test(kernel_symbols, trusts_the_copy_in_perfs_cache_for_the_kernel_proper)
{
    mkdir("[kernel.kallsyms]", 0700);
    mkdir("[kernel.kallsyms]/abcd", 0700);
    scratch_write("[kernel.kallsyms]/abcd/kallsyms", "w", SLICE(LIST));
    struct kernel_symbols *symbols =
        load((struct symbol_options){0}, booted_at(0xffffffff81000000));
    expect_name(symbols, 0xffffffff81000100, ":memcpy");
    expect_name(symbols, 0xffffffffc0002010, "?");
    kernel_symbols_free(symbols);
    expect_refusal((struct symbol_options){0}, booted_at(0xffffffff9a000000), "--kallsyms");
}
