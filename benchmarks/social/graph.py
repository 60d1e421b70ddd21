"""The seeded social graph."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from benchmarks.workload import Table

SEED = 1
FOLLOWS_EACH = 20
CITIES = 200
INTERESTS = 50
AGES = range(18, 80)
YEARS = range(2005, 2026)
SYLLABLES = [consonant + vowel for consonant in "bdfklmnrst" for vowel in "aeiou"]

PERSON = Table("Person", {"name": str, "age": int, "score": float})
CITY = Table("City", {"name": str})
INTEREST = Table("Interest", {"name": str})
FOLLOWS = Table("FOLLOWS", {"since": int}, ("Person", "Person"))
LIVES_IN = Table("LIVES_IN", ends=("Person", "City"))
LIKES = Table("LIKES", ends=("Person", "Interest"))
TABLES = (PERSON, CITY, INTEREST, FOLLOWS, LIVES_IN, LIKES)

Integers = NDArray[np.int64]


def generate(people: int, directory: Path) -> None:
    rng = np.random.default_rng(SEED)
    names = [f"{a} {b}" for a, b in zip(_words(rng, people), _words(rng, people), strict=True)]
    ages = rng.integers(AGES.start, AGES.stop, people)
    scores = (rng.random(people) * 100).round(2)
    PERSON.write(directory, [range(people), names, ages, scores])
    for table, count in ((CITY, CITIES), (INTEREST, INTERESTS)):
        table.write(directory, [range(count), [f"{table.name} {n}" for n in range(count)]])

    follower, followed = _follows(rng, people)
    since = rng.integers(YEARS.start, YEARS.stop, len(follower))
    FOLLOWS.write(directory, [follower, followed, since])
    LIVES_IN.write(directory, [range(people), _skewed(rng, CITIES, people)])

    # Up to four each. A fifth of the people have none, which gives OPTIONAL MATCH its nulls.
    fans = np.repeat(np.arange(people), rng.integers(0, 5, people))
    likes = np.unique(fans * INTERESTS + _skewed(rng, INTERESTS, len(fans)))
    LIKES.write(directory, [likes // INTERESTS, likes % INTERESTS])


def _words(rng: np.random.Generator, count: int) -> list[str]:
    return ["".join(word).capitalize() for word in rng.choice(SYLLABLES, (count, 3)).tolist()]


def _skewed(rng: np.random.Generator, choices: int, count: int) -> Integers:
    """A power law: the most popular thousandth of the choices gets a tenth of the draws."""
    return (rng.random(count) ** 3 * choices).astype(np.int64)


def _distinct(values: Integers) -> Integers:
    """What np.unique gives, whose hashing is much slower on tens of millions."""
    values = np.sort(values)
    return np.append(values[:1], values[1:][values[1:] != values[:-1]])


def _follows(rng: np.random.Generator, people: int) -> tuple[Integers, Integers]:
    """Who follows whom, in no order. One in a thousand is a self-loop, and as many are repeats."""
    total = people * FOLLOWS_EACH
    odd = total // 1000

    # Half again as many as needed, since popular pairs come up more than once.
    drawn = total * 3 // 2
    source = rng.integers(0, people, drawn)
    famous = rng.permutation(people)[_skewed(rng, people, drawn)]
    # A quarter stay within a circle of friends. Without those there would be hardly a triangle.
    friend = (source + rng.integers(-20, 21, drawn)) % people
    target = np.where(rng.random(drawn) < 0.25, friend, famous)
    pairs = rng.permutation(_distinct((source * people + target)[source != target]))
    pairs = pairs[: total - 2 * odd]

    loops = rng.integers(0, people, odd) * (people + 1)
    pairs = rng.permutation(np.concatenate([pairs, pairs[:odd], loops]))
    # Renumbered, or friends would sit side by side in every engine's storage.
    ids = rng.permutation(people)
    return ids[pairs // people], ids[pairs % people]
