"""Sees the project's functions start, by the cheapest means that this Python has."""

from __future__ import annotations

import ast
import builtins
import itertools
import sys
import threading
from importlib.machinery import SourceFileLoader
from types import CodeType, FrameType
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:  # Python 3.8 cannot evaluate these.
    from collections.abc import Callable

    IsOwn = Callable[[str], bool]  # Of a path.
    Note = Callable[[CodeType, FrameType], bool]  # Its result says that the code can be ignored until the next restart.

monitoring: Any = getattr(sys, "monitoring", None)
FINDER, WATCHER = 3, 4  # The ids of sys.monitoring that no kind of tool has reserved.
BYTECODE_READERS = {"numba", "pony", "torch"}
LEAVES = (ast.Name, ast.Constant)
compile_code, get_frame = compile, sys._getframe  # Tests replace such functions with mocks.


class Monitor:
    """For Python 3.12 and later. One tool sees each function once, and hands the project's own to a second.

    So libraries run at full speed, and so does a function for the rest of a test.
    """

    def __init__(self, is_own: IsOwn, note: Note) -> None:
        self.is_own, self.note = is_own, note
        self.starts = monitoring.events.PY_START | monitoring.events.PY_RESUME
        self.ignored: list[CodeType] = []

    def start(self) -> None:
        for tool, callback in ((FINDER, self.find), (WATCHER, self.watch)):
            monitoring.use_tool_id(tool, "knockon")
            monitoring.register_callback(tool, monitoring.events.PY_START, callback)
            monitoring.register_callback(tool, monitoring.events.PY_RESUME, callback)
        monitoring.set_events(FINDER, monitoring.events.PY_START)

    def find(self, code: CodeType, _offset: int) -> Any:
        if not self.is_own(code.co_filename) or code.co_name.startswith(("<module>", "__annotate__", "<generic")):
            return monitoring.DISABLE
        if self.note(code, get_frame(1)):
            self.ignored.append(code)
        else:
            monitoring.set_local_events(WATCHER, code, self.starts)
        return monitoring.DISABLE

    def watch(self, code: CodeType, _offset: int) -> None:
        if self.note(code, get_frame(1)):
            monitoring.set_local_events(WATCHER, code, 0)
            self.ignored.append(code)

    def restart(self) -> None:
        while self.ignored:
            monitoring.set_local_events(WATCHER, self.ignored.pop(), self.starts)

    def sees(self, _module: CodeType) -> bool:
        return True


class Probes:
    """For older Pythons, where a trace function would slow a suite down threefold.

    The project's modules are compiled with `__knockon_due__[7] and __knockon_hit__(7)` at the start of each function.
    That code is never written to a .pyc file.
    """

    def __init__(self, is_own: IsOwn, note: Note) -> None:
        self.is_own, self.note = is_own, note
        self.due: dict[int, bool] = {}  # By the number of a probe.
        self.numbers = itertools.count()
        self.ignored: list[int] = []
        self.modules: dict[int, CodeType] = {}  # Those with probes, by id.
        self.noting = threading.local()

    def start(self) -> None:
        vars(builtins).update(__knockon_due__=self.due, __knockon_hit__=self.hit)
        get_code, source_to_code = SourceFileLoader.get_code, SourceFileLoader.source_to_code

        def get_probed_code(loader: Any, name: str) -> CodeType | None:
            path = loader.get_filename(name)
            if type(loader).source_to_code is not source_to_code or not self.is_own(path):
                return get_code(loader, name)
            return self.compile(loader.get_data(path), path, "exec", dont_inherit=True)

        loader_class: Any = SourceFileLoader
        loader_class.get_code = get_probed_code

    def compile(self, source: Any, path: str, mode: str, dont_inherit: bool) -> CodeType:
        """Stands in for the built-in function."""
        tree: Any = source if isinstance(source, ast.AST) else compile_code(source, path, mode, ast.PyCF_ONLY_AST, dont_inherit=True)
        probed = self.is_own(path) and not imports_compiler(tree)
        if probed:
            self.add_to(tree)
        code = compile_code(tree, path, mode, dont_inherit=dont_inherit)
        if probed:
            self.modules[id(code)] = code
        return code

    def add_to(self, tree: ast.AST) -> None:
        nodes: list[Any] = [tree]
        while nodes:
            node = nodes.pop()
            kind = type(node)
            for value in vars(node).values():
                if type(value) is list:
                    nodes += [each for each in value if isinstance(each, ast.AST) and type(each) not in LEAVES]
                elif isinstance(value, (ast.expr, ast.arguments)) and type(value) not in LEAVES:
                    nodes.append(value)
            if kind is ast.Lambda:
                node.body = ast.copy_location(ast.BoolOp(ast.Or(), [self.probe(node.body), node.body]), node.body)
            elif kind is ast.FunctionDef or kind is ast.AsyncFunctionDef:
                first = int(ast.get_docstring(node, clean=False) is not None)
                node.body.insert(first, self.statement(node.body[min(first, len(node.body) - 1)]))
            elif kind in (ast.For, ast.While) and any(type(getattr(each, "value", None)) is ast.Yield for each in node.body):
                node.body.insert(0, self.statement(node.body[0]))  # A generator that an earlier test began goes on here.

    def probe(self, at: ast.AST) -> ast.expr:
        number = next(self.numbers)
        self.due[number] = True
        probe: Any = compile_code(f"__knockon_due__[{number}] and __knockon_hit__({number})", "", "eval", ast.PyCF_ONLY_AST)
        for node in ast.walk(probe.body):
            ast.copy_location(node, at)
        return probe.body

    def statement(self, at: ast.AST) -> ast.stmt:
        return ast.copy_location(ast.Expr(self.probe(at)), at)

    def hit(self, number: int) -> None:
        if getattr(self.noting, "now", False):  # A mock of something that note uses is the project's code too.
            return
        self.noting.now = True
        try:
            frame = get_frame(1)
            if self.note(frame.f_code, frame):
                self.due[number] = False
                self.ignored.append(number)
        finally:
            self.noting.now = False

    def restart(self) -> None:
        while self.ignored:
            self.due[self.ignored.pop()] = True

    def sees(self, module: CodeType) -> bool:
        """Reports whether a module has probes. A script has none, nor has what a loader of the project's own compiles."""
        return id(module) in self.modules


def imports_compiler(module: Any) -> bool:
    """Reports whether a module may hand its functions' bytecode to a library that would refuse a probe."""
    for node in module.body:
        names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else [getattr(node, "module", None) or ""]
        if any(name.partition(".")[0] in BYTECODE_READERS for name in names):
            return True
    return False


def watch_calls(is_own: IsOwn, note: Note) -> Monitor | Probes:
    if monitoring and monitoring.get_tool(FINDER) is None and monitoring.get_tool(WATCHER) is None:
        return Monitor(is_own, note)
    return Probes(is_own, note)
