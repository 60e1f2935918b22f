/* Tidying symbols. */
#include <criterion/criterion.h>

#include "lib/base/buffer.h"
#include "lib/profile/names.h"

static void expect_names(const char *const (*pairs)[2], size_t count)
{
    struct profile profile;
    profile_init(&profile, (struct profile_detail){0});
    for (size_t i = 0; i < count; i++) {
        string_id name = name_of_symbol(&profile, slice_of(pairs[i][0]));
        cr_expect_str_eq(profile_string(&profile, name).data, pairs[i][1] ?: pairs[i][0]);
    }
    profile_deinit(&profile);
}

Test(names, demangles)
{
    static const char *const pairs[][2] = {
        {"_ZN4oven4heatEid", "oven::heat"},
        {"__ZN4oven4heatEid", "oven::heat"},
        {"_ZN4oven4heatEid.cold", "oven::heat"},
        {"_ZN4oven4heatEid@plt", "oven::heat@plt"},
        {"_ZN12_GLOBAL__N_15kneadEv", "(anonymous namespace)::knead"},
        {"_ZN4TrayclEi", "Tray::operator()"},
        {"_Z4bakeIiEvT_", "bake<int>"},
        {"_ZN4kiln4main17h0123456789abcdefE", "kiln::main"},
        {"_ZN4kiln4main17h0123456789abcdefE.llvm.1234567", "kiln::main"},
        {"_RNvCs1234_4kiln4main", "kiln::main"},
        {"kiln::main::h0123456789abcdef", "kiln::main"},
        {"_$LT$kiln..Rack$LT$T$GT$$GT$::len::h0123456789abcdef", "<kiln::Rack<T>>::len"},
        {"_D4kiln4bakeFiZv", "kiln.bake"},
        {"run_mod.lto_priv.0", "run_mod"},
        {"_Zebra", nullptr},
        {"_Run", nullptr},
        {"i", nullptr},
    };
    expect_names(pairs, COUNT_OF(pairs));
}

Test(names, strips_only_a_final_argument_list)
{
    static const char *const pairs[][2] = {
        {"Tray::stack(int, void (*)(int)) const &", "Tray::stack"},
        {"Tray::stack(int) [clone .cold]", "Tray::stack"},
        {"Tray::stack(int, std::vec", "Tray::stack"},
        {"std::function<void (int)>::operator()(int) const",
         "std::function<void (int)>::operator()"},
        {"Tray::operator<(Tray const&)", "Tray::operator<"},
        {"my_operator()", "my_operator"},
        {"<[u8; 32] as Feed>::feed", "<[u8: 32] as Feed>::feed"},
        {"run(int)::{lambda()#1}::operator()", nullptr},
        {"Tray::operator->", nullptr},
        {"core::ptr::drop_in_place<(A, B)>", nullptr},
        {"oven.(*Rack).Load", nullptr},
        {"-[Oven(Timer) tick:]", nullptr},
        {"StubRoutines (1)", nullptr},
        {"write.isra.10", nullptr},
    };
    expect_names(pairs, COUNT_OF(pairs));
}

Test(names, demangles_a_long_symbol_but_not_an_endless_one)
{
    struct profile profile;
    profile_init(&profile, (struct profile_detail){0});
    struct buffer symbol = {0};
    buffer_add_string(&symbol, "_ZN");
    for (int i = 0; i < 400; i++)
        buffer_add_string(&symbol, "4oven");
    buffer_add_string(&symbol, "Ev");
    struct slice name = profile_string(&profile, name_of_symbol(&profile, buffer_slice(&symbol)));
    cr_expect_eq(name.size, 400 * strlen("oven::") - 2);

    /* Each type is a pair of the one before, so the name doubles 34 times. */
    symbol.size = 0;
    buffer_add_string(&symbol, "_Z1fI1A1BIS0_S0_E");
    for (const char *id = "23456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"; *id; id++)
        buffer_format(&symbol, "S1_IS%c_S%c_E", *id, *id);
    buffer_add_string(&symbol, "Evv");
    name = profile_string(&profile, name_of_symbol(&profile, buffer_slice(&symbol)));
    cr_expect(slice_equal(name, buffer_slice(&symbol)));
    buffer_deinit(&symbol);
    profile_deinit(&profile);
}

Test(names, jit_symbols)
{
    static const char *const pairs[][2] = {
        {"Lkiln/Oven;::bake->Lkiln/Rack;::load_[i]", "kiln/Oven:::bake;kiln/Rack:::load;"},
        {"Lkiln/Oven;.cool(Lkiln/Rack;I)V", "kiln/Oven:.cool;"},
        {"int java.lang.String.compareTo(java.lang.String)", "int java.lang.String.compareTo;"},
        {"JS:~fib /n.js:1:13", "JS:fib /n.js:1:13;"},
        {"JS:*'fib /n.js:1:13", "JS:fib /n.js:1:13;"},
        {"JS:o+fib /n.js:1:13", "JS:fib /n.js:1:13;"},
        {"JS:o*'open /n.js:1:13", "JS:open /n.js:1:13;"},
        {"JS:open /n.js:1:13", "JS:open /n.js:1:13;"},
        {"LazyCompile:*fib /n.js:1", "LazyCompile:*fib /n.js:1;"},
        {"RegExp:a->(b)", "RegExp:a->(b);"},
        {"Handle::operator->", "Handle::operator->;"},
    };
    struct profile profile;
    profile_init(&profile, (struct profile_detail){0});
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        frame_list frames = {0};
        struct buffer names = {0};
        frames_of_jit_symbol(&profile, slice_of(pairs[i][0]), 0, &frames);
        for (size_t j = 0; j < frames.count; j++) {
            const struct frame *frame = profile_frame(&profile, frames.items[j]);
            buffer_format(&names, "%s;", profile_string(&profile, frame->name).data);
            cr_expect_eq(frame->kind, j ? FRAME_INLINED : FRAME_JIT);
        }
        cr_expect_str_eq(buffer_string(&names), pairs[i][1]);
        buffer_deinit(&names);
        ARRAY_FREE(&frames);
    }
    profile_deinit(&profile);
}

Test(names, kinds_of_module)
{
    static const struct {
        const char *path;
        enum frame_kind kind;
    } modules[] = {
        {"[kernel.kallsyms]", FRAME_KERNEL},
        {"[ext4]", FRAME_KERNEL},
        {"/lib/modules/6.1/xfs.ko.xz", FRAME_KERNEL},
        {"/boot/vmlinux-6.1.0", FRAME_KERNEL},
        {"/tmp/perf-12.map", FRAME_JIT},
        {"/home/a/.debug/jitted-12-7.so", FRAME_JIT},
        {"[vdso]", FRAME_NATIVE},
        {"[anon:heap]", FRAME_NATIVE},
        {"/usr/bin/vmlinuxtool", FRAME_NATIVE},
    };
    for (size_t i = 0; i < COUNT_OF(modules); i++)
        cr_expect_eq(kind_of_module(slice_of(modules[i].path)), modules[i].kind, "%s",
                     modules[i].path);
}
