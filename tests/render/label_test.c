/* Shortening names. The expected forms are model-labelled. */
#include "render/label.h"

#include <criterion/criterion.h>

#include "lib/base/text.h"
#include "tests/support/profiles.h"

/* `expected` is the shorter forms, each after " | ". */
static void expect_forms(const char *name, const char *expected)
{
    struct label_forms forms = {0};
    struct buffer joined = {0};
    label_forms_set(&forms, slice_of(name), slice_of(name));
    for (unsigned i = 1; i < forms.count; i++)
        buffer_format(&joined, "%s%.*s", i > 1 ? " | " : "", SLICE_ARGS(forms.items[i]));
    cr_expect_str_eq(buffer_string(&joined), expected);
    buffer_deinit(&joined);
    label_forms_deinit(&forms);
}

static void expect_fitted(const char *name, size_t columns, const char *expected)
{
    struct label_forms forms = {0};
    struct buffer label = {0};
    label_forms_set(&forms, slice_of(name), slice_of(name));
    label_add_fitted(&label, &forms, columns);
    cr_expect_str_eq(buffer_string(&label), expected);
    buffer_deinit(&label);
    label_forms_deinit(&forms);
}

Test(label, cxx_gives_up_templates_and_then_scopes)
{
    expect_forms("std::__detail::_Executor<char const*, std::allocator<int>, true>::_M_dfs",
                 "std::__detail::_Executor::_M_dfs | _Executor::_M_dfs | _M_dfs");
    expect_forms("std::operator<< <std::char_traits<char> >", "std::operator<< | operator<<");
    expect_forms("a::Ptr<int>::operator->", "a::Ptr::operator-> | Ptr::operator-> | operator->");
    expect_forms("a::operator==<char*, b::Text<char> >", "a::operator== | operator==");
    expect_forms("Map<int>::operator[]", "Map::operator[] | operator[]");
    expect_forms("(anonymous namespace)::work", "work");
    expect_forms("app::run::{lambda()#1}::operator()", "run::{lambda()#1}::operator()");
}

Test(label, rust_keeps_the_implementing_type)
{
    expect_forms("<&mut alloc::vec::Vec<fn() -> u8> as core::ops::Drop>::drop",
                 "alloc::vec::Vec::drop | Vec::drop | drop");
    expect_forms("<(u64, alloc::string::String) as app::Make>::make", "(…)::make | make");
    expect_forms("<[u8] as app::Make>::make", "[u8]::make | make");
    expect_forms("core::slice::sort::<(u64, u64), u8>::{closure#0}",
                 "core::slice::sort::{closure#0} | slice::sort::{closure#0} | sort::{closure#0}");
    expect_forms("core::num::<impl u32>::pow", "core::num::pow | num::pow | pow");
}

Test(label, other_languages)
{
    expect_forms("int java.lang.String.compareTo",
                 "java.lang.String.compareTo | String.compareTo | compareTo");
    expect_forms("java/util/HashMap:::<init>", "util/HashMap:::<init> | HashMap:::<init>");
    expect_forms("net/http.(*conn).serve.func1", "(*conn).serve.func1 | serve.func1");
    expect_forms("work (app/jobs.py:12)", "work");
    expect_forms("load (<frozen site>:226)", "load");
    expect_forms("JS:run node:internal/main:155:31", "JS:run");
    expect_forms("slices.Sort[go.shape.int]", "slices.Sort | Sort");
    expect_forms("py::<module>:/srv/app.py", "py::<module>");
    expect_forms("libc.so.1`malloc", "malloc");
}

Test(label, a_name_without_scopes_stays_whole)
{
    static const char *const names[] = {"parse.cold", "sort.isra.0", "[libc.so.6]",
                                        "worker 3",   "<module>",    "StubRoutines (2)"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        expect_forms(names[i], "");
}

Test(label, the_longest_form_that_fits_is_taken_and_only_the_last_is_cut)
{
    expect_fitted("a::Tree<int>::insert", 20, "a::Tree<int>::insert");
    expect_fitted("a::Tree<int>::insert", 14, "Tree::insert");
    expect_fitted("a::Tree<int>::insert", 5, "inse…");
    expect_fitted("a::Tree<int>::insert", 3, "");
    expect_fitted("日本語の関数", 6, "日本…");
}

Test(label, any_name_gives_ever_shorter_forms_and_a_label_that_fits)
{
    static const char *const pieces[] = {"<", ">",  "::", "(", ")",    ".", "a",        " ",
                                         "/", "->", "é",  "{", "\xff", "&", "operator", " as "};
    uint64_t state = 1;
    struct label_forms forms = {0};
    struct buffer name = {0}, label = {0};
    for (int round = 0; round < 20000; round++) {
        name.size = label.size = 0;
        for (uint32_t count = random_below(&state, 12); count > 0; count--)
            buffer_add_string(&name, pieces[random_below(&state, COUNT_OF(pieces))]);
        label_forms_set(&forms, buffer_slice(&name), buffer_slice(&name));
        for (unsigned i = 1; i < forms.count; i++)
            cr_assert(forms.items[i].size && forms.items[i].size < forms.items[i - 1].size);

        int columns = (int)random_below(&state, 12);
        label_add_fitted(&label, &forms, (size_t)columns);
        for (struct slice rest = buffer_slice(&label); rest.size;)
            columns -= text_next(&rest).columns;
        cr_assert_geq(columns, 0, "%s", buffer_string(&name));
    }
    buffer_deinit(&name);
    buffer_deinit(&label);
    label_forms_deinit(&forms);
}
