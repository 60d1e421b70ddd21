"""A new process that asks one thing, again and again: `probe DATABASE REPEATS QUESTION ARGUMENT...`

It prints the rows' count and each call's seconds. The first includes the imports that it needs.
"""

import json
import sys
from time import perf_counter

import graphdb

IMPACT = "impact"
HOPS = 3


def main(path: str, repeats: str, question: str, *arguments: str) -> None:
    seconds = []
    with graphdb.open(path, readonly=True) as env:
        db = env.project()
        for _ in range(1 + int(repeats)):
            start = perf_counter()
            from graphdb import code

            if question == IMPACT:
                rows = len(code.impact(db, arguments[0], depth=HOPS).reached)
            else:
                rows = len(code.ask(db, question, *arguments))
            seconds.append(perf_counter() - start)
    print(json.dumps([rows, seconds]))


if __name__ == "__main__":
    main(*sys.argv[1:])
