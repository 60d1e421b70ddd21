"""Dumps that are wrong in their bytes, or in their records under a checksum that is right."""

import copy
import gzip

from tests.copies.support import records_of, sealed

NUMBERS = [0, 1, -1, 2, 3, 5, 7, 17, 20, 27, 28, 29, 30, 127, 128, 10000, 2**31, 2**53]
NUMBERS += [2**63 - 1, 2**63, -(2**63) + 1, -(2**63), 2**64, 10**40]
WORDS = [
    *("", "\0", "\ud800", "x" * 600, "name", "Parent", "NaN", "AAAA", "Nowhere/Land", "engine"),
    *("category", "attribute", "class", "instance", "property", "relationship", "project"),
    *("label", "group", "none", "parent", "connected", "string", "unknown", "unique", "key"),
    *("environment", "node", "pairs", "pair_values", "constraint", "end"),
]
KEYS = [
    *("kind", "classes", "parents", "values", "traits", "17", "18", "19", "20", "-1", "10000"),
    *("10001", "10002", "role", "implicit", "loaded", "dropped", "type", "inherit", "reciprocal"),
    *("second", "abstract", "declared", "strict", "token", "float", "vector", "date", "datetime"),
]
OTHERS = [None, True, False, 1.5, float("inf"), [], [[]], [1], ["a"], {}, {"unknown": True}]


def document(original, random):
    if random.random() < 0.15:
        packed = random.random() < 0.3
        return _garbled(gzip.compress(original, mtime=0) if packed else original, random)
    records = records_of(original)
    for _ in range(random.choice([1, 1, 1, 2, 4])):
        random.choice([_edit] * 6 + [_graft] * 3 + [_rearrange, _renumber])(records, random)
    return sealed(records)


def _garbled(data, random):
    at = random.randrange(len(data))
    stop = at + random.choice([0, 1, 1, 4, 200, len(data)])
    donor = random.randrange(len(data))
    inserts = [b"", b"\n", b"\r", b"[" * 5000, b"9" * 5000, data[donor : donor + 300]]
    return data[:at] + random.choice([*inserts, random.randbytes(1)]) + data[stop:]


def _places(part):
    """Every list or object within, with each of its indexes or keys."""
    if isinstance(part, dict | list):
        for key in list(part) if isinstance(part, dict) else range(len(part)):
            yield part, key
            yield from _places(part[key])


def _any_place(records, random):
    # By type first, or the many nodes of the scaffold would get nearly all of the changes.
    type_ = random.choice(sorted({str(record.get("type")) for record in records}) + ["node"] * 5)
    record = random.choice([each for each in records if str(each.get("type")) == type_])
    return random.choice(list(_places(record)))


def _edit(records, random):
    holder, key = _any_place(records, random)
    old, (donor, donor_key) = holder[key], _any_place(records, random)
    like = NUMBERS if type(old) is int else WORDS if type(old) is str else OTHERS
    new = random.choice(
        [random.choice(like)] * 3 + [donor[donor_key]] * 2 + [random.choice(OTHERS)]
    )
    if type(old) is int and random.random() < 0.4:
        new = random.choice([old + 1, old - 1, -old, old + random.randint(-9, 9)])
    new, action = copy.deepcopy(new), random.random()
    if action < 0.6:
        holder[key] = new
    elif action < 0.72:
        del holder[key]
    elif isinstance(holder, list):
        holder.insert(key, random.choice([new, copy.deepcopy(old)]))
    else:
        holder[random.choice(KEYS)] = new


def _graft(records, random):
    """Give a node what another has. That is well formed, so only the rules can refuse it."""
    field = random.choice(["traits", "traits", "traits", "values", "parents", "classes"])
    nodes = [each for each in records if isinstance(each.get(field), dict | list) and each[field]]
    part = copy.deepcopy(random.choice(nodes)[field])
    node = random.choice(random.choice([nodes, [each for each in records if "parents" in each]]))
    if isinstance(part, dict) and isinstance(node.setdefault(field, {}), dict):
        key = random.choice(list(part))
        node[field][key] = part[key]
    else:
        node[field] = part


def _rearrange(records, random):
    at = random.randrange(len(records))
    record = records.pop(at) if random.random() < 0.7 else copy.deepcopy(records[at])
    if random.random() < 0.6:
        records.insert(random.choice([at + 1, random.randrange(len(records))]), record)


def _renumber(records, random):
    """Change a number everywhere, so that the references to it still agree."""
    holder, key = _any_place(records, random)
    old, new = holder[key], random.choice([*NUMBERS, 2**63 - 2, 2**40, 20000])
    if type(old) is not int:
        return
    for holder, key in list(_places(records)):
        if type(holder[key]) is int and abs(holder[key]) == abs(old):
            holder[key] = new if holder[key] > 0 else -new
    for record in records:
        if isinstance(values := record.get("values"), dict) and str(abs(old)) in values:
            values[str(new)] = values.pop(str(abs(old)))
        for allocator in "next_nref", "next_pair_id":
            if type(record.get(allocator)) is int:
                record[allocator] = max(record[allocator], new + 1)
