"""Finds the functions that may keep a result from one test to the next.

In `def rate(): return _rates.get("EUR") or _rates.setdefault("EUR", fetch())`, only the first test runs fetch, though
every test that calls rate depends on it. Taking too many functions for caches only selects more tests.
"""

from __future__ import annotations

import re
import weakref
from types import CodeType, FrameType, FunctionType
from typing import Any

read_file = open  # Tests replace it with mocks.

CACHING_DECORATOR = re.compile(
    r"^\s*@(?![\w.]*(never_cache|cache_control|\.setter))[\w.]*(cache|memo(?!ry)|lazy|once|singleton|reify)", re.IGNORECASE | re.MULTILINE
)
PROSE = re.compile(r"(\"\"\"|''').*?\1|^[ \t]*#[^\n]*", re.DOTALL | re.MULTILINE)
REBINDS = re.compile(r"^\s*(?:global|nonlocal)\s+([\w, ]+)", re.MULTILINE)
# Each match is what is stored into, such as `seen` in `seen[key] = x`, `seen.last = x` or `seen.add(x)`, and the value.
STORES = (
    re.compile(r"(?m)(?:^|= )[ \t]*(?P<holder>\w+)(?:\(self\))?(?P<path>(?:\.\w+|\[[^\n=]*\])+)(?::[^\n=]*)?[ \t]*[|+]?=(?!=)(?=(?P<value>.*))"),
    re.compile(r"(?<![\w.])(?P<holder>\w+)(?P<path>(?:\.\w+)*)\.(?:setdefault|update|append|extend|add|set|get_or_set|put)\((?=(?P<value>.*))"),
    re.compile(r"\bsetattr\((?P<holder>\w+)(?P<path>)(?P<value>)"),
)
REUSED = "reused"  # After a place in a span, it says that the function there stored into an object of an earlier test.
NO_RESULTS = {"True", "False", "None", "self"}
NEAR_CALLERS = 4
KEPT_HOLDERS = 32  # For each parameter of a function.
WATCHED_CALLS = 32  # For each test, of a function that is known to store into shared objects.


class Stores:
    """What one function stores, by its source."""

    def __init__(self, code: CodeType, source: str) -> None:
        self.variables = set(re.findall(r"\w+", " ".join(REBINDS.findall(source))))  # The lasting ones that it writes.
        self.attributes: dict[str, set[str]] = {}  # By parameter or free variable. They last if its object does.
        parameters = parameters_of(code)
        for store in (match for pattern in STORES for match in pattern.finditer(source)):
            holder, path = store["holder"], re.findall(r"\w+", store["path"])
            name = path[0] if path and holder in parameters else holder
            # `self.busy = True` keeps no result, though it may stand for one if the function also looks at it.
            if store["value"].strip(" )") in NO_RESULTS and len(re.findall(rf"\b{name}\b", source)) == 1:
                continue
            is_global = holder not in code.co_varnames + code.co_cellvars + code.co_freevars
            if is_global or holder == "cls" or "__class__" in code.co_names:
                self.variables.add(name)
            elif holder in parameters + code.co_freevars:
                self.attributes.setdefault(holder, set()).add(name)


def parameters_of(code: CodeType) -> tuple[str, ...]:
    return code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]


def is_wrapped(code: CodeType, caller: FrameType) -> bool:
    """Reports whether a caller has a function in a free variable, as a decorator's wrapper does, and is no sibling of it."""
    scopes = {getattr(each, "co_qualname", str(id(each)) + ".").rpartition(".")[0] for each in (code, caller.f_code)}
    held = (caller.f_locals.get(name) for name in caller.f_code.co_freevars)
    return len(scopes) == 2 and any(type(value) is FunctionType and value.__code__ is code for value in held)


class CacheFinder:
    def __init__(self, files: dict[str, str]) -> None:
        self.files = files  # The path from the root of each file that has run, or "" if it is not the project's.
        self.test = 0  # Counts the tests.
        self.found: set[tuple] = set()  # Places that are not written yet.
        self.memoized: set[tuple] = set()  # Likewise, those that do not run when their result is kept.
        self.wrapped: set[CodeType] = set()
        self.lines: dict[str, list[str]] = {}
        self.stores: dict[tuple, Stores] = {}  # By place and name, like what follows.
        self.caches: set[tuple] = set()
        self.suspects: dict[tuple, set[str]] = {}  # The parameters that make a function a cache if tests share them.
        self.holders: dict[tuple, dict[int, tuple[int, Any]]] = {}  # By function, parameter and id: the first test to pass it, and what.
        self.watched: dict[tuple, tuple[int, int]] = {}  # The suspects that were given a shared object: a test, and its calls.
        self.closures: dict[int, CodeType] = {}  # By id, the inner functions that store, as a caching decorator's wrapper does.

    def look_at(self, place: tuple, frame: FrameType, span: set[tuple]) -> bool:
        """Looks at a call, and reports whether the function's other calls in this span can be ignored."""
        code = frame.f_code
        key = (place, code.co_name)
        stores = self.stores.get(key) or self.read(key, code)
        if stores.variables or (stores.attributes and code.co_name != "__init__"):
            self.look_at_callers(frame, stores, span)
        if key in self.caches:
            return True
        if frame.f_back is not None and id(frame.f_back.f_code) in self.closures and is_wrapped(code, frame.f_back):
            self.caches.add(key)
            self.memoized.add(place)
        elif key in self.suspects and not self.look_at_holders(key, frame, span) and key in self.watched:
            test, calls = self.watched[key]
            calls = calls + 1 if test == self.test else 1
            self.watched[key] = (self.test, calls)
            return calls >= WATCHED_CALLS
        return True

    def read(self, key: tuple, code: CodeType) -> Stores:
        source = self.source_of(code)
        stores = self.stores[key] = Stores(code, PROSE.sub("", source))
        if code in self.wrapped or CACHING_DECORATOR.search(source.partition("def ")[0]):
            self.caches.add(key)
            self.memoized.add(key[0])
        elif stores.variables:
            self.add(key)
        elif stores.attributes:
            self.suspects[key] = set(stores.attributes)
        if code.co_freevars and (stores.variables or stores.attributes):
            self.closures[id(code)] = code
        return stores

    def look_at_holders(self, key: tuple, frame: FrameType, span: set[tuple]) -> bool:
        """Reports whether a function stores into an object that an earlier test gave it, and notes that in the span."""
        reused = any(self.is_shared((key, name), frame.f_locals.get(name)) for name in self.suspects[key])
        if reused:
            self.watched.setdefault(key, (self.test, 0))
            span.add((*key[0], REUSED))
        return reused

    def look_at_callers(self, frame: FrameType | None, stores: Stores, span: set[tuple]) -> None:
        """Finds the cache in `def rate(): if _rate is None: load()`, which reads what the function that it calls stores."""
        for _ in range(NEAR_CALLERS):
            frame = frame and frame.f_back
            if frame is None:
                return
            code = frame.f_code
            key = ((self.files.get(code.co_filename), code.co_firstlineno), code.co_name)
            if key not in self.stores or key in self.caches:
                continue
            if not stores.variables.isdisjoint(code.co_names + code.co_freevars):
                self.add(key)
            elif any(not names.isdisjoint(code.co_names) for names in stores.attributes.values()):
                self.suspects.setdefault(key, set()).update(parameters_of(code)[:1])
                self.look_at_holders(key, frame, span)

    def add(self, key: tuple) -> None:
        self.caches.add(key)
        self.found.add(key[0])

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
        if type(holder) in (type(None), str, bytes, int, tuple):
            return False
        holders = self.holders.setdefault(key, {})
        test, earlier = holders.pop(id(holder), (self.test, None))
        if (earlier() if type(earlier) is weakref.ref else earlier) is not holder:  # Its id was another's.
            test = self.test
        try:
            holders[id(holder)] = (test, weakref.ref(holder))
        except TypeError:  # A dict or a list, such as a default argument.
            holders[id(holder)] = (test, holder)
        for oldest in list(holders)[:-KEPT_HOLDERS]:
            holders.pop(oldest, None)
        return test != self.test
