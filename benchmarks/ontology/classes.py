"""The 200 classes: Part, then families, series and models. Every instance is of a model."""

import random
from dataclasses import dataclass, field

FAMILIES = 7
SERIES = 28
MODELS = 164
RATINGS = 100
# The class whose `grade` the benchmark changes.
REGRADED = "Series5"


@dataclass(frozen=True)
class Class:
    name: str
    parent: "Class | None" = None
    values: dict[str, int] = field(default_factory=dict)

    @property
    def lineage(self) -> "list[Class]":
        """Itself, then its ancestors."""
        return [self, *(self.parent.lineage if self.parent else [])]

    def holder(self, attribute: str) -> "Class":
        return next(cls for cls in self.lineage if attribute in cls.values)

    @property
    def declaration(self) -> str:
        extends = f" EXTENDS {self.parent.name}" if self.parent else ""
        values = ", ".join(f"{name}: {value}" for name, value in self.values.items())
        return f"CREATE CLASS {self.name}{extends}" + (f" {{{values}}}" if values else "")


def _hierarchy() -> list[Class]:
    generator = random.Random(1)
    classes = [Class("Part", values={"rating": 0, "grade": 0})]
    above = classes[:]
    # Every family binds both values, and some of the classes below override them.
    for word, count, share in (
        ("Family", FAMILIES, 1),
        ("Series", SERIES, 0.7),
        ("Model", MODELS, 0.5),
    ):
        level = []
        for number in range(count):
            name = f"{word}{number}"
            values = {
                attribute: generator.randrange(RATINGS)
                for attribute in ("rating", "grade")
                if generator.random() < share or name == REGRADED
            }
            level.append(Class(name, above[number * len(above) // count], values))
        classes += level
        above = level
    return classes


CLASSES = _hierarchy()
# In depth-first order, so the models under any class have consecutive numbers.
LEAVES = CLASSES[-MODELS:]
