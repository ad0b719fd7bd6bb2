"""Notes which of the project's functions run, and writes an event for each test. See runner.Event for its form."""

from __future__ import annotations

import atexit
import functools
import json
import os
import sys
from collections import defaultdict
from collections.abc import Iterable
from types import CodeType, FrameType
from typing import Any

from knockon_caches import REUSED, CacheFinder
from knockon_calls import watch_calls

# Tests replace such functions with mocks and fakes, so the real ones are taken now.
open_file, write_file, close_file, process_id, to_json = os.open, os.write, os.close, os.getpid, json.dumps

Place = tuple  # A file relative to the root, and a line. Line 0 is the file's own code.

SPAWNS = {"subprocess.Popen", "os.system", "os.exec", "os.spawn", "os.posix_spawn", "os.fork", "os.forkpty", "_winapi.CreateProcess"}
FOREIGN_FOLDERS = {"site-packages", "dist-packages", "node_modules"}


def by_file(places: Iterable[Place], *mark: str) -> dict[str, list[int]]:
    """Returns the lines of the places that have this mark, or else none."""
    lines = defaultdict(list)
    for place in places:
        if place[2:] == mark:
            lines[place[0]].append(place[1])
    return lines


class Tracer:
    def __init__(self) -> None:
        self.folder = os.environ.get("KNOCKON_RECORD_DIR", "")
        self.root = os.path.join(os.environ.get("KNOCKON_RECORD_ROOT", ""), "")
        self.files: dict[str, str] = {}
        self.loaded: set[Place] = set()  # What ran outside any test, or in an import, and is not written yet.
        self.ran = self.loaded  # Where calls are noted now.
        self.unseen: set[Place] = set()  # The files that ran unwatched, and are not written yet.
        self.importing = False
        self.spawns = False
        self.caches = CacheFinder(self.files)
        self.calls = watch_calls(self.is_own, self.note)

    def start(self) -> None:
        self.calls.start()
        sys.addaudithook(self.make_audit_hook())
        self.watch_wrappers()
        atexit.register(self.flush)

    def make_audit_hook(self) -> Any:
        def hook(event: str, arguments: Any) -> None:
            if event in SPAWNS:
                self.spawns = True
            elif event == "exec" and type(arguments[0]) is CodeType and self.is_own(arguments[0].co_filename):
                self.note_module(arguments[0])

        return hook

    def watch_wrappers(self) -> None:
        """Finds the functions that lru_cache and its like wrap. A hit in such a cache runs no code of the project."""
        original = functools.update_wrapper

        @functools.wraps(original)
        def update_wrapper(wrapper: Any, wrapped: Any, *args: Any, **kwargs: Any) -> Any:
            if type(wrapper).__name__ == "_lru_cache_wrapper" and type(wrapped).__name__ in ("function", "method"):
                self.caches.wrapped.add(wrapped.__code__)
            return original(wrapper, wrapped, *args, **kwargs)

        functools.update_wrapper = update_wrapper

    def relative(self, name: str) -> str:
        """Returns the path of one of the project's files from the root, or "" for any other."""
        if name not in self.files:
            self.files[name] = ""  # realpath may be a mock, which is watched too.
            real = "" if name.startswith("<") else os.path.realpath(name)
            parts = real[len(self.root) :].split(os.sep)
            is_own = real.startswith(self.root) and FOREIGN_FOLDERS.isdisjoint(parts)
            self.files[name] = "/".join(parts) if is_own else ""
        return self.files[name]

    def is_own(self, path: str) -> bool:
        return bool(self.relative(path))

    def note_module(self, code: CodeType) -> None:
        place = (self.files[code.co_filename], 0)
        self.loaded.add(place)
        if not self.calls.sees(code):
            self.unseen.add(place)
        if self.ran is not self.loaded:  # A late import is loading all the same: the next test will not repeat it.
            self.importing = True
            self.calls.restart()

    def note(self, code: CodeType, frame: FrameType) -> bool:
        """Notes that the project's code starts, and reports whether it can be ignored for the rest of the span."""
        place = (self.relative(code.co_filename), code.co_firstlineno)
        settled = self.caches.look_at(place, frame, self.ran)
        if self.importing and self.is_importing(frame):
            self.loaded.add(place)
            return False
        self.importing = False
        self.ran.add(place)
        return settled

    def is_importing(self, frame: FrameType | None) -> bool:
        while frame is not None:
            if frame.f_code.co_name == "<module>" and frame.f_globals.get("__name__") != "__main__":
                return True
            frame = frame.f_back
        return False

    def switch(self, span: set[Place]) -> set[Place]:
        """Notes calls in another set from now on, and returns the former one."""
        former, self.ran = self.ran, span
        self.calls.restart()
        return former

    def begin_test(self) -> None:
        self.spawns = False
        self.caches.test += 1
        self.switch(set())

    def end_test(self, test: str, count: int, partial: bool, shared: Iterable[set[Place]]) -> None:
        """Writes a test's event. `shared` holds what ran once for several tests, as a class's set-up does."""
        ran = self.switch(self.loaded).union(*shared)
        spawns = self.spawns or SPAWNED in ran
        self.flush()
        places = {"ran": by_file(ran - {SPAWNED}), "reused": by_file(ran, REUSED)}
        self.write({"tests": [test], "of": count, "partial": partial, "spawns": spawns, **places})

    def end_shared(self, former: set[Place]) -> set[Place]:
        """Ends a span that several tests share, and returns what ran in it."""
        span = self.switch(former)
        return span | {SPAWNED} if self.spawns else span

    def flush(self) -> None:
        unwritten = {"ran": self.loaded, "caches": self.caches.found, "memoized": self.caches.memoized, "unseen": self.unseen}
        taken = {key: set(places) for key, places in unwritten.items()}  # Other threads may still be adding.
        for key, places in unwritten.items():
            places -= taken[key]
        if any(taken.values()):
            self.write({key: by_file(places) for key, places in taken.items()})

    def write(self, event: dict[str, Any]) -> None:
        try:
            file = open_file(f"{self.folder}/{process_id()}.events", os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
        except OSError:
            return  # This process has outlived the recording.
        try:
            write_file(file, to_json(event).encode() + b"\n")
        finally:
            close_file(file)

    def method_id(self, holder: type, name: str) -> str:
        """Returns the id of a test method, in the class that defines it."""
        owner = next((base for base in holder.__mro__ if name in vars(base)), holder)
        file = getattr(sys.modules.get(owner.__module__), "__file__", None) or "<unknown>"
        return f"{self.relative(file)}::{owner.__qualname__}.{name}"


SPAWNED: Place = ("", 0)  # In a shared span, it says that a process was started there.
tracer = Tracer()
