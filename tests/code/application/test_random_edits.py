"""After any series of edits to the example shop, an incremental run gives what a fresh one does."""

import os
import random
from pathlib import Path, PurePosixPath

import pytest

SHOP = Path(__file__).parents[3] / "examples/shop"
SEEDS = int(os.environ.get("SHOP_EDIT_SEEDS", "1"))  # Each takes a few seconds.


def edits(rng, original, present):
    """Delete, restore, truncate or move one file."""
    path = rng.choice(sorted(present))
    data, place = present[path], PurePosixPath(path)
    match rng.choice(["delete", "restore", "restore", "truncate", "move", "rename"]):
        case "delete":
            return {path: None}
        case "truncate":
            return {path: data[: rng.randrange(len(data) + 1)]}
        case "move":
            folder = PurePosixPath(rng.choice(sorted(original))).parent
            return {path: None} | {str(folder / place.name): data}
        case "rename":
            return {path: None, str(place.with_stem(f"{place.stem}2")): data}
    damaged = [each for each in original if present.get(each) != original[each]]
    return {each: original[each] for each in rng.sample(damaged, min(2, len(damaged)))}


@pytest.mark.parametrize("seed", range(SEEDS))
def test_random_edits_give_what_a_fresh_index_does(repo, seed):
    rng = random.Random(seed)
    original = {
        file.relative_to(SHOP).as_posix(): file.read_bytes()
        for file in sorted(SHOP.rglob("*"))
        if file.is_file() and not {"reports", "__pycache__"} & set(file.relative_to(SHOP).parts)
    }
    present = dict(original)
    repo.index(original)
    for _ in range(2):
        for _ in range(rng.randint(2, 8)):
            change = edits(rng, original, present)
            present = {path: data for path, data in (present | change).items() if data is not None}
            repo.write(change)
            if rng.random() < 0.3:
                repo.index()  # What is gone stays stale until the next check.
        repo.edit({})
