"""Inputs that once crashed, hung or broke a property: the target, choices, bytes and outcome."""

from seeds import CYCLES, go_tables, measureme_file, words


def left_mangled(symbol):
    return "names", 0, symbol, b"%s;%s;[%s] 1\n" % (symbol, symbol, symbol)


def doubling_pack(depth):
    """A pack expansion of a type in which each level has the one inside it twice."""
    digits = b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"
    numbers = range(depth + 1, 2 * depth + 1)
    again = [b"S%c%c_E" % (digits[n // 36], digits[n % 36]) for n in numbers]
    return b"_Z1fIDp" + b"1aI" * depth + b"1aIiiE" + b"".join(again) + b"Evv"


def dtrace_with(line):
    """Stacks whose last line before the count only looks like one."""
    return b"%14sk`leaf+0x1\n%s\n%17d\n" % (b"", line, 2) * 4


FINDS = {
    "go_1_27_with_more_fields": (
        "go",
        4,
        go_tables(False, is_newest=True),
        b"main.outer:main.go:7\nmain.outer:main.go:7;main.inner:main.go:9\n",
    ),
    "dtrace_frame_that_ends_in_a_number": (
        "text", 0, dtrace_with(b"%14sstep  1" % b""), b"step  1;k`leaf 8\n"
    ),
    "dtrace_message_that_ends_in_a_number": (
        "text", 0, dtrace_with(b"dtrace: error  1"), b"k`leaf 8\n"
    ),
    "d_types_that_double": left_mangled(b"_D1a__T1bTiTHQdQf" + b"THQhQj" * 40 + b"Z1cFZv"),
    "d_type_deeper_than_the_stack": left_mangled(b"_D1aF" + b"A" * 300000 + b"iZv"),
    "cxx_conversions_that_backtrack": left_mangled(
        b"_Z1fI" + b"N1acvT_I" * 40 + b"i" + b"EE" * 40 + b"Evv"
    ),
    "cxx_pack_that_doubles": left_mangled(doubling_pack(40)),
    "measureme_arguments_that_hold_themselves": (
        "measureme",
        CYCLES,
        measureme_file(b"a\x1e\xfe" + words(5)),
        b"refused: the string at address 112 refers to itself, or passes the limit of 64 KiB\n",
    ),
}
