"""Seeded profiles in awkward shapes. At ten times the scale, each grows in its own direction."""

import random
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate

SITES = 4  # places in each function where it calls others, or is interrupted
PID = 1000
PERIOD = 1_000_000  # nanoseconds

WORDS = """alloc buffer cache channel check commit decode dispatch encode entry event expand flush
frame hash index insert lookup merge node packet parse queue read record resolve scan schedule
segment socket state stream table token update visit walk worker write""".split()


@dataclass(frozen=True)
class Sample:
    thread: int
    sites: Sequence[int]  # leaf first; each is its function's number times SITES, plus its place


@dataclass(frozen=True)
class Profile:
    functions: Sequence[str]  # the first is main
    threads: Sequence[str]
    samples: Sequence[Sample]  # one for each PERIOD

    def name(self, site: int) -> str:
        return self.functions[site // SITES]


def identifier(dice: random.Random) -> str:
    return "_".join(dice.choices(WORDS, k=dice.randint(2, 4)))


def identifiers(dice: random.Random, count: int) -> list[str]:
    return [f"{identifier(dice)}{number}" for number in range(count)]


def sampled(
    dice: random.Random, names: Sequence[str], thread_count: int, stacks: Iterable[list[int]]
) -> Profile:
    """Hands out stacks among threads. They list their names' numbers, from 1, outermost first."""
    samples = []
    for stack in stacks:
        callees = [*stack, dice.randrange(SITES)]
        sites = [caller * SITES + callee % SITES for caller, callee in zip([0, *stack], callees)]
        samples.append(Sample(dice.randrange(thread_count), sites[::-1]))
    threads = [f"{dice.choice(WORDS)}-{number}" for number in range(thread_count)]
    return Profile(["main", *names], threads, samples)


def wander(dice: random.Random, functions: int, depth: int, count: int) -> Iterable[list[int]]:
    """Walks down a call graph in which each function has a usual callee and a few rare ones."""
    callees = [dice.choices(range(1, functions + 1), k=4) for _ in range(functions + 1)]
    for _ in range(count):
        turns = dice.choices(range(4), (85, 10, 4, 1), k=dice.randint(depth // 2, depth * 3 // 2))
        yield list(accumulate(turns, lambda caller, turn: callees[caller][turn], initial=0))[1:]


def deep(dice: random.Random, scale: int) -> Profile:
    """A recursive descent of up to 800 frames, or 8,000: about all that a perf record holds."""
    names, most = identifiers(dice, 60), 800 * scale
    stack: list[int] = []
    stacks = []
    for _ in range(400):
        stack = stack[: int(len(stack) * dice.uniform(0.8, 1))]
        depth = dice.randint(max(len(stack), most * 3 // 4), most)
        stack = stack + dice.choices(range(1, len(names) + 1), k=depth - len(stack))
        stacks.append(stack)
    return sampled(dice, names, 1, stacks)


def distinct(dice: random.Random, scale: int) -> Profile:
    """8,000 stacks, or 80,000, that part within a few frames and hardly ever repeat."""
    names = identifiers(dice, 3000 * scale)
    tails = range(1, len(names) + 1)
    stacks = (
        [*trunk, *dice.choices(tails, k=dice.randint(6, 14))]
        for trunk in wander(dice, len(names), 12, 8000 * scale)
    )
    return sampled(dice, names, 4, stacks)


def long_names(dice: random.Random, scale: int) -> Profile:
    """Templates of about 400 bytes, or 4,000, many of which differ only near their ends."""

    def template() -> str:
        text, size = identifier(dice), dice.randint(200 * scale, 600 * scale)
        while len(text) < size:
            text = f"std::{identifier(dice)}<{text}, {identifier(dice)} const*>"
        return text

    classes = [template() for _ in range(400)]
    names = [f"{dice.choice(classes)}::{method}" for method in identifiers(dice, 4000)]
    return sampled(dice, names, 4, wander(dice, len(names), 12, 2500))


def threads(dice: random.Random, scale: int) -> Profile:
    """2,000 threads, or 20,000, each with its own name and a few samples of the same work."""
    names = identifiers(dice, 500)
    return sampled(dice, names, 2000 * scale, wander(dice, len(names), 12, 12_000 * scale))


SHAPES: dict[str, Callable[[random.Random, int], Profile]] = {
    "deep": deep,
    "distinct": distinct,
    "long": long_names,
    "threads": threads,
}

# The scale, and how much of the samples to keep.
SIZES = {"small": (1, 0.005), "large": (1, 1.0), "tenfold": (10, 1.0)}


def generate(shape: str, size: str) -> Profile:
    scale, share = SIZES[size]
    whole = SHAPES[shape](random.Random(shape), scale)
    return Profile(whole.functions, whole.threads, whole.samples[: int(len(whole.samples) * share)])
