"""The screens that a test names: in a hint, or in its own name."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from graphdb.code.outcomes.outline import Item, Outline

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+|\d+")
_ARROW = re.compile(r"\s*(?:-+>|=>|\N{RIGHTWARDS ARROW})\s*")
_KINDS = frozenset({"activity", "fragment", "view", "controller", "screen", "page", "vc"})
_TESTS = frozenset({"test", "tests", "ui", "spec", "instrumented", "snapshot"})
_PLATFORMS = {"swift": "ios", "kt": "android", "java": "android"}
_MOST_WORDS = 6

_Words = tuple[str, ...]


def ends(transition: str) -> list[str]:
    """`A -> B -> C` is two transitions."""
    return _ARROW.split(transition)


class ScreenNames:
    """`earlier` are the screens that names led to before, which holds across a rename."""

    def __init__(self, outline: Outline, earlier: Mapping[str, list[Item]]) -> None:
        self._earlier = earlier
        screens = outline.of_class("Screen")
        self._now = _Names([(each.name, each.qualified_name, each) for each in screens])
        formers = outline.formers("Screen") if screens else []
        self._former = _Names([(each.name, each.qualified_name, each.item) for each in formers])

    def hinted(self, hint: str, path: str) -> Item | None:
        """`path` is the test's, and tells which platform is meant."""
        stem = _without(_words(hint), _KINDS)
        for found in (
            self._now.exact.get(hint),
            self._earlier.get(hint),
            self._former.exact.get(hint),
            self._now.stems.get(stem) if stem == _words(hint) or "screen" in _words(hint) else None,
            self._former.stems.get(stem),
        ):
            if found:
                return _only(found) or _only(found, _platform(path))
        return None

    def in_title(self, classname: str, name: str, path: str) -> Iterator[tuple[str, Item, int]]:
        """Each after its name, with its distance. A UI test on iOS can't use a screen's code."""
        is_ui = "UITest" in f"{classname} {path}" or "androidTest/" in path
        platform = _platform(path) or ("" if path and not is_ui else _platform_of_class(classname))
        subject = _without(_words(re.split(r"[./$]", classname)[-1]), _TESTS)
        if not subject or not (platform or (not path and classname.isidentifier())):
            return
        named = self._now.whole.get(subject) or self._former.whole.get(subject, [])
        screen = _only(named, platform)
        if not screen and (is_ui or subject[-1] == "screen"):
            screen = self._by_stem(subject := _without(subject, _KINDS), platform)
        if screen:
            yield " ".join(subject), screen, 0
        if is_ui and platform == "ios":
            for stem, other in self._among(_words(name), platform):
                yield " ".join(stem), other, int(screen not in (None, other))

    def _among(self, words: _Words, platform: str) -> Iterator[tuple[_Words, Item]]:
        """The longest name wins, so that OrderDetail is not Order too."""
        start = 0
        while start < len(words):
            for end in range(min(len(words), start + _MOST_WORDS), start, -1):
                if screen := self._by_stem(words[start:end], platform):
                    yield words[start:end], screen
                    start = end - 1
                    break
            start += 1

    def _by_stem(self, stem: _Words, platform: str) -> Item | None:
        places = self._now.stems.get(stem), self._earlier.get(" ".join(stem))
        for found in *places, self._former.stems.get(stem):
            if own := [each for each in found or () if each.platform == platform]:
                return _only(own)
        return None


class _Names:
    def __init__(self, screens: list[tuple[str, str, Item]]) -> None:
        self.exact: dict[str, list[Item]] = {}
        self.whole: dict[_Words, list[Item]] = {}
        self.stems: dict[_Words, list[Item]] = {}
        for name, full, screen in screens:
            for each in name, full, full.partition(":")[2], f"{screen.platform}:{name}":
                self.exact.setdefault(each, []).append(screen)
            self.whole.setdefault(_words(name), []).append(screen)
            if stem := _without(_words(name), _KINDS):
                self.stems.setdefault(stem, []).append(screen)


def _words(name: str) -> _Words:
    return tuple(each.lower() for each in _WORD.findall(name))


def _without(words: _Words, endings: frozenset[str]) -> _Words:
    while words and words[-1] in endings:
        words = words[:-1]
    return words


def _platform(path: str) -> str:
    return _PLATFORMS.get(path.rpartition(".")[2], "")


def _platform_of_class(classname: str) -> str:
    """Xcode puts a target before a class, Gradle a package, and pytest a module."""
    if "UITests" in classname or re.match(r"[A-Z]\w*Tests\.", classname):
        return "ios"
    is_jvm = re.match(r"([a-z]\w*\.)+[A-Z]", classname)
    return "android" if is_jvm and not re.search(r"\btest_|\btests\.", classname) else ""


def _only(screens: list[Item], platform: str = "") -> Item | None:
    found = {each for each in screens if platform in ("", each.platform)}
    return found.pop() if len(found) == 1 else None
