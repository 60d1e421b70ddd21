"""Runs an analyzer through its contract, without a database."""

import importlib
import re
from collections import defaultdict

from graphdb.code.analysis import Linking
from graphdb.code.registry import LANGUAGES


class Run:
    name = "repo"

    def __init__(self, analyzer, suffixes=()):
        if isinstance(analyzer, str):
            name = f"languages.{analyzer}"
            suffixes = [s for one in LANGUAGES if one.analyzer == name for s in one.suffixes]
            analyzer = importlib.import_module(f"graphdb.code.{name}")
        self.analyzer, self.suffixes = analyzer, tuple(suffixes)
        self.paths, self.inputs, self.outlines, self.facts, self.state = {}, {}, {}, {}, {}

    def read(self, path):
        content = self.paths.get(path)
        return content.encode() if isinstance(content, str) else content

    def update(self, files):
        self.paths, self.problems = dict(files), []
        own = sorted(path for path in files if path.endswith(self.suffixes))
        contexts = self.analyzer.contexts(self, own)
        inputs = {path: (contexts[path], self.read(path)) for path in own}
        changed = [path for path in own if inputs[path] != self.inputs.get(path)]
        removed = [path for path in self.inputs if path not in inputs]
        self.inputs = inputs
        for path in removed:
            del self.outlines[path], self.facts[path]
        self.outlines |= {path: self.analyzer.parse(path, *inputs[path]) for path in changed}
        summaries = {path: outline.summary for path, outline in self.outlines.items()}
        self.linked = self.analyzer.link(Linking(self, summaries, changed, removed, self.state))
        self.facts |= self.linked
        self.entities = {e.key: e for one in self.outlines.values() for e in one.facts.entities}
        self.problems += [p for one in self.outlines.values() for p in one.facts.problems]
        return self

    def label(self, key):
        """Fails on a symbol that no file declares."""
        kind, _, name = key.partition(":")
        return self.entities[key].qualified_name if kind == "symbol" else name

    def by_line(self):
        calls, others = defaultdict(set), defaultdict(set)
        for path, facts in self.facts.items():
            for link in facts.links:
                self.label(link.start)
                end = "~" * (link.confidence == "regex") + self.label(link.end)
                for line in link.lines:
                    if link.type == "CALLS":
                        calls[path, line].add(end)
                    else:
                        others[path, line].add(f"{link.type} {end}")
            for one in facts.unresolved:
                calls[path, one.line].add(f"?{one.name}")
        return calls, others

    def check_comments(self):
        calls, others = self.by_line()
        wrong = []
        for path in self.outlines:
            for number, line in enumerate(self.paths[path].split("\n"), 1):
                match = re.search(r"(?://>(.*?))?(?://: (.*))?$", line)
                if calls[path, number] != set((match[1] or "").split()):
                    wrong.append((line, calls[path, number]))
                if match[2] and not others[path, number] >= set(match[2].split(", ")):
                    wrong.append((line, others[path, number]))
        assert not wrong, "\n".join(map(str, wrong))
