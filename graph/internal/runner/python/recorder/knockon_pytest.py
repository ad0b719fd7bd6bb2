"""A pytest plugin that tells the tracer where each test begins and ends."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

import pytest
from _pytest.assertion import rewrite
from knockon_calls import Probes
from knockon_tracer import tracer

counts: Counter[str] = Counter()
fixtures: dict[str, set] = defaultdict(set)  # What ran to set up each fixture that outlasts a test.
used: set[str] = set()  # The fixtures of the current test.
unfinished: list[Any] = []  # The current test's reports of a failure or a skip.
depth = 0  # A test may run pytest itself.


def add_probes(probes: Probes) -> None:
    """Has pytest put probes in the test modules, which it compiles itself, and keep those out of its .pyc files."""
    read, write = getattr(rewrite, "_read_pyc", None), getattr(rewrite, "_write_pyc", None)
    if read is None or write is None:
        return  # The test modules stay unseen.

    def read_pyc(source: Any, *rest: Any) -> Any:
        return None if tracer.is_own(str(source)) else read(source, *rest)

    def write_pyc(state: Any, code: Any, *rest: Any) -> Any:
        return not probes.sees(code) and write(state, code, *rest)

    vars(rewrite).update(compile=probes.compile, _read_pyc=read_pyc, _write_pyc=write_pyc)


if isinstance(tracer.calls, Probes):
    add_probes(tracer.calls)


def id_of(item: Any) -> str:
    name = getattr(item, "originalname", None) or item.name.partition("[")[0]
    if getattr(item, "cls", None):
        return tracer.method_id(item.cls, name)
    return f"{tracer.relative(str(getattr(item, 'path', None) or item.fspath))}::{name}"


def pytest_collection_finish(session: Any) -> None:
    counts.update(id_of(item) for item in session.items)


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_protocol(item: Any) -> Iterator[None]:
    global depth
    depth += 1
    if depth == 1:
        used.clear()
        unfinished.clear()
        tracer.begin_test()
    outcome = yield
    depth -= 1
    if depth == 0:
        partial = bool(unfinished or getattr(outcome, "excinfo", None))
        tracer.end_test(id_of(item), counts[id_of(item)], partial, [fixtures[name] for name in used])


@pytest.hookimpl(hookwrapper=True)
def pytest_fixture_setup(fixturedef: Any) -> Iterator[None]:
    if fixturedef.scope == "function":
        yield
        return
    former = tracer.switch(set())
    yield
    used.add(fixturedef.argname)
    fixtures[fixturedef.argname] |= tracer.end_shared(former)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_teardown(item: Any) -> None:
    # The request also knows the fixtures that the test asked for by getfixturevalue.
    used.update(getattr(getattr(item, "_request", None) or item, "fixturenames", ()))


def pytest_runtest_logreport(report: Any) -> None:
    if not report.passed:
        unfinished.append(report)
