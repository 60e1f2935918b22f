"""A workload that exercises much of the interpreter: calls, JSON, patterns and sorting."""

import json
import random
import re


def fibonacci(n: int) -> int:
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


def main() -> None:
    random.seed(1)
    total = 0
    for _ in range(24):
        rows = [{"id": i, "name": f"user{random.randrange(9999)}"} for i in range(40000)]
        text = json.dumps(rows)
        total += len(sorted(json.loads(text), key=lambda row: str(row["name"])))
        total += len(re.findall(r"user\d*7\b", text)) + fibonacci(27)
    print(total)


main()
