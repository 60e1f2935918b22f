"""Computes, sorts and allocates for the given number of milliseconds."""

import sys
import time


def hot_loop(x):
    for _ in range(10000):
        x = (x ^ x >> 7) * 0x9E3779B9 & 0xFFFFFFFF
    return x


def sort_words(x):
    return len(sorted(hex((x + i) * 0x9E3779B9) for i in range(2000))[0])


x, end = 1, time.monotonic() + int(sys.argv[1]) / 1000
while time.monotonic() < end:
    x = hot_loop(x) + sort_words(x)
