"""Tells the tracer where each test of unittest's runner, or Django's, begins and ends.

A suite calls _tearDownPreviousClass, _handleClassSetUp and then the test. Hooking those two also takes in what Django
does around a test, which TestResult.startTest would miss.
"""

from __future__ import annotations

import unittest
from collections import Counter
from collections.abc import Iterator
from typing import Any

from knockon_tracer import tracer


def id_of(test: Any) -> str:
    return tracer.method_id(type(test), getattr(test, "_testMethodName", ""))


def tests_in(suite: Any) -> Iterator[Any]:
    for member in suite:
        if isinstance(member, unittest.BaseTestSuite):
            yield from tests_in(member)
        elif member is not None:
            yield member


def setbacks(result: Any) -> int:
    return sum(len(getattr(result, kind, ())) for kind in ("errors", "failures", "skipped", "expectedFailures"))


class Follower:
    """Follows one result. A test that runs a suite of its own does so with another."""

    def __init__(self) -> None:
        self.result: Any = None
        self.counts: Counter[str] = Counter()
        self.test: Any = None
        self.setbacks = 0
        self.class_set_up: dict[type, set] = {}

    def run(self, original: Any, suite: Any, result: Any, *args: Any, **kwargs: Any) -> Any:
        if self.result is not None:
            return original(suite, result, *args, **kwargs)
        self.result, self.counts = result, Counter(id_of(test) for test in tests_in(suite))
        try:
            return original(suite, result, *args, **kwargs)
        finally:
            self.end_test(interrupted=True)
            self.result = None

    def tear_down_class(self, original: Any, suite: Any, test: Any, result: Any) -> None:
        if result is self.result:
            self.end_test(interrupted=False)
        original(suite, test, result)

    def set_up_class(self, original: Any, suite: Any, test: Any, result: Any) -> None:
        if result is not self.result:
            original(suite, test, result)
            return
        self.setbacks = setbacks(result)
        tracer.begin_test()
        self.test = test
        original(suite, test, result)
        self.class_set_up.setdefault(type(test), set()).update(tracer.end_shared(set()))

    def end_test(self, interrupted: bool) -> None:
        test, self.test = self.test, None
        if test is None:
            return
        never_began = getattr(type(test), "_classSetupFailed", False) or getattr(self.result, "_moduleSetUpFailed", False)
        partial = interrupted or never_began or setbacks(self.result) > self.setbacks
        tracer.end_test(id_of(test), self.counts[id_of(test)], partial, [self.class_set_up.get(type(test), set())])


def hook(name: str, replacement: Any) -> None:
    original = getattr(unittest.TestSuite, name)
    setattr(unittest.TestSuite, name, lambda *args, **kwargs: replacement(original, *args, **kwargs))


def install() -> None:
    follower = Follower()
    hook("run", follower.run)
    hook("_tearDownPreviousClass", follower.tear_down_class)
    hook("_handleClassSetUp", follower.set_up_class)
