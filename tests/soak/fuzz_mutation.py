"""Small random edits to a sequence of bytes, characters or tokens."""


def mutated(items, donors, random):
    """A list of the items with a few edits. What is inserted comes from `donors`."""
    items = list(items)
    for _ in range(random.choice([1, 1, 1, 2, 2, 5])):
        at = random.randint(0, len(items))
        end = at + random.choice([1, 1, 1, 2, 4, 12])
        start = random.randrange(len(donors))
        match random.choices(range(7), [6, 4, 4, 3, 2, 1, 1])[0]:
            case 0:
                items[at : at + 1] = [donors[start]]
            case 1:
                items.insert(at, donors[start])
            case 2:
                del items[at:end]
            case 3:
                items[at:end] = donors[start : start + random.randint(1, 12)]
            case 4:
                items[at:end] = reversed(items[at:end])
            case 5:
                items[at:end] *= random.choice([2, 2, 3, 30, 120, 1100])
            case 6:
                del items[at:]
    return items
