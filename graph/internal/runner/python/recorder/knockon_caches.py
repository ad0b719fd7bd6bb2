"""Finds the functions that may keep a result from one test to the next.

In `def rate(): return _rates.get("EUR") or _rates.setdefault("EUR", fetch())`, only the first test runs fetch, though
every test that calls rate depends on it. Taking too many functions for caches only selects more tests.
"""

from __future__ import annotations

import re
import weakref
from types import CodeType, FrameType
from typing import Any

read_file = open  # Tests replace it with mocks.

CACHING_DECORATOR = re.compile(
    r"^\s*@(?![\w.]*(never_cache|cache_control|\.setter))[\w.]*(cache|memo(?!ry)|lazy|once|singleton|reify)", re.IGNORECASE | re.MULTILINE
)
PROSE = re.compile(r"(\"\"\"|''').*?\1|^[ \t]*#[^\n]*", re.DOTALL | re.MULTILINE)
REBINDS = re.compile(r"^\s*(global|nonlocal)\s", re.MULTILINE)
# The group that matches is the name that is stored into: `seen` in `seen[key] = x`, `seen.last = x` or `seen.add(x)`.
STORES = re.compile(
    r"(?:^|= )[ \t]*(\w+)(?:\(self\))?(?:\.\w+|\[[^\n=]*\])+(?::[^\n=]*)?[ \t]*[|+]?=(?!=)"
    r"|(?<![\w.])(\w+)(?:\.\w+)*\.(?:setdefault|update|append|extend|add|set|get_or_set|put)\("
    r"|\bsetattr\((\w+)",
    re.MULTILINE,
)


class CacheFinder:
    def __init__(self) -> None:
        self.test = 0  # Counts the tests.
        self.found: set[tuple] = set()  # Places that are not written yet.
        self.memoized: set[tuple] = set()  # Likewise, those that do not run when their result is kept.
        self.wrapped: set[CodeType] = set()
        self.lines: dict[str, list[str]] = {}
        self.verdicts: dict[tuple, bool | list[str]] = {}  # True, or the parameters that a function stores into.
        self.holders: dict[tuple, tuple[int, Any]] = {}  # By place and parameter: the test that last passed it, and what.
        self.closures: set[CodeType] = set()  # Inner functions that are caches, as a decorator's wrapper may be.

    def look_at(self, place: tuple, frame: FrameType) -> None:
        code = frame.f_code
        key = (place, code.co_name)
        verdict = self.verdicts.get(key)
        if verdict is None and self.is_memoized(code):
            verdict = self.verdicts[key] = True
            self.memoized.add(place)
        if verdict is None:
            verdict = self.verdicts[key] = self.read(code)
            if verdict is True:
                self.add(place, code)
        if verdict is True:
            return
        is_wrapped = frame.f_back is not None and self.closures and frame.f_back.f_code in self.closures
        if is_wrapped or (verdict and any(self.is_shared((key, name), frame.f_locals.get(name)) for name in verdict)):
            self.verdicts[key] = True
            (self.memoized if is_wrapped else self.found).add(place)

    def add(self, place: tuple, code: CodeType) -> None:
        self.found.add(place)
        if code.co_freevars and code.co_freevars != ("__class__",):
            self.closures.add(code)

    def is_memoized(self, code: CodeType) -> bool:
        return code in self.wrapped or bool(CACHING_DECORATOR.search(self.source_of(code).partition("def ")[0]))

    def read(self, code: CodeType) -> bool | list[str]:
        source = PROSE.sub("", self.source_of(code))
        if REBINDS.search(source):
            return True
        targets = {"".join(groups) for groups in STORES.findall(source)}
        parameters = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
        if targets.difference(code.co_varnames, code.co_cellvars) or "cls" in targets or "__class__" in code.co_names and targets:
            return True
        return [name for name in parameters if name in targets]

    def source_of(self, code: CodeType) -> str:
        """Returns a function's decorators and text."""
        if code.co_filename not in self.lines:
            try:
                with read_file(code.co_filename, encoding="utf-8", errors="replace") as file:
                    self.lines[code.co_filename] = file.read().split("\n")
            except OSError:
                self.lines[code.co_filename] = []
        lines = self.lines[code.co_filename]
        if hasattr(code, "co_lines"):
            last = max((line for _, _, line in code.co_lines() if line), default=code.co_firstlineno)
        else:
            last = code.co_firstlineno + sum(step - 256 * (step > 127) for step in code.co_lnotab[1::2])
        return "\n".join(lines[code.co_firstlineno - 1 : last])

    def is_shared(self, key: tuple, holder: Any) -> bool:
        """Reports whether an earlier test passed the same object, so that what is stored in it lasts."""
        test, earlier = self.holders.get(key, (self.test, None))
        same = earlier() is holder if type(earlier) is weakref.ref else earlier is holder
        if same and test != self.test and type(holder) not in (type(None), str, bytes, int, tuple):
            return True
        try:
            self.holders[key] = (self.test, weakref.ref(holder))
        except TypeError:  # A dict or a list, such as a default argument. Its id alone would soon be another's.
            self.holders[key] = (self.test, holder)
        return False
