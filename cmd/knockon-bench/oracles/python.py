"""Prints the call sites of a Python repository as JSON Lines.

Usage: python3 python.py DIR [--no-jedi] [--only REGEX_OF_FILES]

Needs git and pyright-langserver on PATH. Run it with an interpreter that has the repository's
dependencies and, unless --no-jedi is given, jedi.

Pyright decides. In a second pass jedi answers the method calls that pyright cannot, mostly those
on pytest fixtures, where the name is one that the repository declares.
"""

import argparse
import ast
import collections
import functools
import json
import os
import pathlib
import re
import shutil
import subprocess
import sys
import tempfile
from typing import Any
from urllib.parse import unquote, urlparse

Json = dict[str, Any]
Callee = ast.Name | ast.Attribute
Location = tuple[str, int, int]  # path, line from 1, column from 0
Declaration = tuple[str, Any]  # path and the node that declares a name, None if there is none

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
BATCH = 200

parents: dict[ast.AST, ast.AST] = {}


class Source:
    """A file, with its declarations by the (line, column) of their names."""

    def __init__(self, path: str) -> None:
        self.at: dict[tuple[int, int], ast.AST] = {}
        self.lines: list[str] = []
        self.tree = ast.parse("")
        try:
            self.text = pathlib.Path(path).read_text(encoding="utf-8")
            self.lines, self.tree = self.text.split("\n"), ast.parse(self.text)
        except (OSError, SyntaxError, ValueError):
            return
        for node in ast.walk(self.tree):
            parents.update(dict.fromkeys(ast.iter_child_nodes(node), node))
            if isinstance(node, DEFINITIONS):
                if keyword := re.search(r"(def|class)\s+", self.lines[node.lineno - 1]):
                    self.at[node.lineno, keyword.end()] = node
            elif isinstance(node, ast.arg) or (isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)):
                self.at[node.lineno, self.column(node.lineno, node.col_offset)] = node

    def column(self, line: int, byte: int) -> int:
        return len(self.lines[line - 1].encode()[:byte].decode())

    def name_at(self, node: Callee) -> tuple[int, int]:
        """The line and column where the last name of node starts."""
        assert node.end_lineno is not None and node.end_col_offset is not None
        return node.end_lineno, self.column(node.end_lineno, node.end_col_offset) - len(last_name(node))


@functools.cache
def source(path: str) -> Source:
    return Source(path)


@functools.cache
def path_of(uri: str) -> str:
    return os.path.realpath(unquote(urlparse(uri).path))


def declarations(found: list[Location]) -> list[Declaration]:
    return [(path, source(path).at.get((line, column))) for path, line, column in found]


def last_name(node: ast.expr) -> str:
    if isinstance(node, ast.Call):
        node = node.func
    elif isinstance(node, ast.Subscript):
        node = node.value
    if isinstance(node, ast.Name):
        return node.id
    return node.attr if isinstance(node, ast.Attribute) else ""


def scope(node: ast.AST) -> ast.AST:
    node = parents[node]
    while not isinstance(node, (*DEFINITIONS, ast.Lambda, ast.Module)):
        node = parents[node]
    return node


@functools.cache
def members(owner: ast.AST) -> dict[str, list[Any]]:
    """The functions and classes that a scope defines, by name."""
    named = collections.defaultdict(list)
    for node in ast.walk(owner):
        if node is not owner and isinstance(node, DEFINITIONS) and scope(node) is owner:
            named[node.name].append(node)
    return named


def decorators(node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef) -> set[str]:
    return {last_name(d) for d in node.decorator_list}


def is_property(node: ast.AST) -> bool:
    return isinstance(node, FUNCTIONS) and any("property" in d.lower() or d == "setter" for d in decorators(node))


def overloads(node: ast.FunctionDef | ast.AsyncFunctionDef) -> list[Any]:
    """Every signature of a function; none if the name is simply defined twice."""
    same = members(scope(node))[node.name]
    return same if sum("overload" not in decorators(x) for x in same) <= 1 else []


class Pyright:
    """A client of pyright's language server."""

    def __init__(self, root: str, import_roots: list[str]) -> None:
        self.process = subprocess.Popen(
            ["pyright-langserver", "--stdio"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        assert self.process.stdin and self.process.stdout
        self.input, self.output = self.process.stdin, self.process.stdout
        self.next_id = 0
        analysis = {"extraPaths": import_roots, "diagnosticMode": "openFilesOnly", "useLibraryCodeForTypes": True}
        self.settings = {"python": {"pythonPath": sys.executable, "analysis": analysis}, "python.analysis": analysis}
        uri = pathlib.Path(root).as_uri()
        params = {
            "processId": os.getpid(),
            "rootUri": uri,
            "workspaceFolders": [{"uri": uri, "name": "root"}],
            "capabilities": {"workspace": {"configuration": True}},
        }
        self.ask("initialize", [params])
        self.send({"method": "initialized", "params": {}})

    def send(self, message: Json) -> None:
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.input.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.input.flush()

    def receive(self) -> Json:
        size = int(self.output.readline().split(b":")[1])
        while self.output.readline().strip():
            pass
        return json.loads(self.output.read(size))

    def ask(self, method: str, batch: list[Json]) -> list[Any]:
        """Sends one request for each set of parameters, and returns the results in order."""
        ids = range(self.next_id, self.next_id + len(batch))
        self.next_id = ids.stop
        for i, params in zip(ids, batch):
            self.send({"id": i, "method": method, "params": params})
        results: dict[int, Any] = {}
        while len(results) < len(ids):
            message = self.receive()
            if "method" not in message:
                results[message["id"]] = message.get("result")
            elif "id" in message:
                answer = None
                if message["method"] == "workspace/configuration":
                    answer = [self.settings.get(item.get("section"), {}) for item in message["params"]["items"]]
                self.send({"id": message["id"], "result": answer})
        return [results[i] for i in ids]

    def goto_all(self, path: str, names: list[Callee]) -> list[list[Location]]:
        document = {"uri": pathlib.Path(path).as_uri()}
        requests = []
        for name in names:
            line, column = source(path).name_at(name)
            units = len(source(path).lines[line - 1][:column].encode("utf-16-le")) // 2
            requests.append({"textDocument": document, "position": {"line": line - 1, "character": units + 1}})
        found = []
        for i in range(0, len(requests), BATCH):
            for result in self.ask("textDocument/declaration", requests[i : i + BATCH]):
                starts = [(x["uri"], x["range"]["start"]) for x in result or []]
                found.append([(path_of(uri), start["line"] + 1, start["character"]) for uri, start in starts])
        return found

    def goto(self, path: str, name: Callee) -> list[Declaration]:
        return declarations(self.goto_all(path, [name])[0])


class Oracle:
    """Turns the declarations of a callee into a row, or leaves the call out where they are not conclusive."""

    def __init__(self, tracked: dict[str, str], pyright: Pyright) -> None:
        self.tracked = tracked
        self.pyright = pyright
        self.mirrors: dict[ast.ClassDef, Any] = {}
        self.counts: collections.Counter[str] = collections.Counter()

    def emit(self, path: str, callee: Callee, found: list[Location], by: str) -> None:
        answer = self.classify(callee, declarations(found))
        self.counts[by if answer else by + " left out"] += 1
        if answer:
            row = {"file": self.tracked[path], "line": callee.end_lineno, **answer}
            if by == "jedi":
                row["by"] = by
            print(json.dumps(row, separators=(",", ":")), flush=True)

    def classify(self, callee: Callee, found: list[Declaration]) -> Json | None:
        if not found or any(node is None or is_property(node) for _, node in found):
            return None
        path, first = found[0]
        inside = [p in self.tracked for p, _ in found]
        if not any(inside):
            if not all(isinstance(x, DEFINITIONS) or isinstance(scope(x), ast.Module) for _, x in found):
                return None
            name = callee.attr if isinstance(callee, ast.Attribute) else getattr(first, "name", None) or first.id
            return {"name": name, "targets": []}
        if not all(inside):
            return None
        if targets := self.targets(found):
            places = dict.fromkeys((self.tracked[p], x.lineno) for p, x in targets)
            return {"name": first.name, "targets": [{"file": file, "line": line} for file, line in places]}
        if len(found) == 1 and isinstance(first, ast.Name):
            statement = parents[first]
            if isinstance(statement, (ast.Assign, ast.AnnAssign)) and isinstance(statement.value, ast.Lambda):
                kind = {"kind": "closure"} if isinstance(scope(first), FUNCTIONS) else {}
                return {"name": first.id, "targets": [{"file": self.tracked[path], "line": first.lineno}], **kind}
        if isinstance(callee, ast.Name) and callee.id not in ("cls", "self") and all(self.is_local(*d) for d in found):
            return {"name": callee.id, "targets": [], "kind": "local"}
        return None

    def targets(self, found: list[Declaration]) -> list[Declaration]:
        """A function's signatures, or a class and its constructor."""
        path, first = found[0]
        if all(isinstance(x, FUNCTIONS) and x.name == first.name and overloads(x) for _, x in found):
            return [(p, signature) for p, x in found for signature in overloads(x)]
        if len(found) == 1 and isinstance(first, ast.ClassDef):
            constructor = self.constructor(path, first)
            if constructor is not None:
                return found + constructor
        return []

    def is_local(self, path: str, node: ast.AST) -> bool:
        """Whether node is a parameter or a plain local variable."""
        if isinstance(node, ast.arg):
            return True
        if not isinstance(node, ast.Name) or not isinstance(scope(node), (*FUNCTIONS, ast.Lambda)):
            return False
        statement = parents[node]
        while isinstance(statement, (ast.Tuple, ast.List)):
            statement = parents[statement]
        if isinstance(statement, (ast.For, ast.AsyncFor, ast.comprehension)):
            return True
        value = getattr(statement, "value", None)
        if not isinstance(value, Callee):
            return False
        # An alias of the repository's own function is no false edge.
        origins = self.pyright.goto(path, value)
        return bool(origins) and all(p not in self.tracked or isinstance(x, ast.arg) for p, x in origins)

    def constructor(self, path: str, node: ast.ClassDef) -> list[Declaration] | None:
        """The constructor that a class has in the repository, if any; None if that is uncertain."""
        hidden = False
        for ancestor in self.mirror(path, node).__mro__[:-1]:
            if ancestor.declaration is None:
                if not ancestor.outside:
                    return None
                hidden = True
                continue
            file, owner = ancestor.declaration
            if own := members(owner)["__init__"] or members(owner)["__new__"]:
                return None if hidden else [(file, x) for x in own]
            if decorators(owner) & {"dataclass", "define"}:
                break
        return []

    def mirror(self, path: str, node: ast.ClassDef) -> Any:
        """An empty class with the bases of node, for Python to compute the method resolution order."""
        if node in self.mirrors:
            return self.mirrors[node]
        bases = []
        for base in node.bases:
            if last_name(base) in ("object", "Generic", "Protocol", "ABC"):
                continue
            name = base.value if isinstance(base, ast.Subscript) else base
            found = self.pyright.goto(path, name) if isinstance(name, Callee) else []
            file, parent = found[0] if len(found) == 1 else ("", None)
            if file in self.tracked and isinstance(parent, ast.ClassDef) and parent is not node:
                bases.append(self.mirror(file, parent))
            else:
                outside = bool(found) and all(p not in self.tracked for p, _ in found)
                bases.append(type("other", (), {"declaration": None, "outside": outside}))
        self.mirrors[node] = type(node.name, tuple(bases), {"declaration": (path, node)})
        return self.mirrors[node]


def copy_sources(repository: str, root: str) -> dict[str, str]:
    """Copies the tracked Python files to root, and maps each copy to its name in the repository."""
    command = ["git", "-C", repository, "ls-files", "-z", "*.py", "*.pyi", "*py.typed"]
    tracked = {}
    for file in subprocess.check_output(command, text=True).split("\0")[:-1]:
        copy = os.path.join(root, file)
        os.makedirs(os.path.dirname(copy), exist_ok=True)
        shutil.copy(os.path.join(repository, file), copy)
        tracked[copy] = file
    return tracked


def ask_pyright(oracle: Oracle, only: str) -> list[tuple[str, ast.Attribute]]:
    """Prints what pyright knows, and returns the unanswered calls of a method name that the repository declares."""
    unknown = []
    declared = set()
    for path, file in oracle.tracked.items():
        if not path.endswith(".py"):
            continue
        declared |= {node.name for node in source(path).at.values() if isinstance(node, FUNCTIONS)}
        if not re.match(only, file):
            continue
        calls = (node for node in ast.walk(source(path).tree) if isinstance(node, ast.Call))
        callees = sorted((call.func for call in calls if isinstance(call.func, Callee)), key=source(path).name_at)
        for callee, found in zip(callees, oracle.pyright.goto_all(path, callees)):
            oracle.emit(path, callee, found, "pyright")
            if not found and isinstance(callee, ast.Attribute):
                unknown.append((path, callee))
    return [(path, callee) for path, callee in unknown if callee.attr in declared]


def ask_jedi(oracle: Oracle, root: str, import_roots: list[str], unknown: list[tuple[str, ast.Attribute]]) -> None:
    import jedi

    jedi.settings.dynamic_params = False
    jedi.settings.dynamic_params_for_other_modules = False
    jedi.settings.dynamic_array_additions = False
    environment = jedi.InterpreterEnvironment()
    project = jedi.Project(root, sys_path=import_roots + sys.path[1:])
    for path, callee in unknown:
        # A new Script each time: a reused one resolves a fixture only at its first use.
        script = jedi.Script(source(path).text, path=path, project=project, environment=environment)
        try:
            names = script.goto(*source(path).name_at(callee), follow_imports=True, prefer_stubs=True)
        except Exception:  # noqa: BLE001, S112 - jedi crashes in many ways on some input
            continue
        if all(name.module_path and name.line for name in names):
            oracle.emit(path, callee, [(os.path.realpath(n.module_path), n.line, n.column) for n in names], "jedi")


def main() -> None:
    parser = argparse.ArgumentParser(description="Prints the call sites of a Python repository as JSON Lines.")
    parser.add_argument("dir")
    parser.add_argument("--no-jedi", action="store_true", help="ask pyright alone")
    parser.add_argument("--only", default="", metavar="REGEX_OF_FILES")
    args = parser.parse_args()

    # Work on a copy of the Python files alone: pyright is silent outside the "include" of a project's own settings.
    with tempfile.TemporaryDirectory() as temporary:
        root = os.path.realpath(temporary)
        tracked = copy_sources(args.dir, root)
        import_roots = [p for p in (os.path.join(root, "src"), root) if os.path.isdir(p)]
        oracle = Oracle(tracked, Pyright(root, import_roots))
        try:
            unknown = ask_pyright(oracle, args.only)
            print(dict(oracle.counts), file=sys.stderr)
            if not args.no_jedi:
                ask_jedi(oracle, root, import_roots, unknown)
                print(dict(oracle.counts), file=sys.stderr)
        finally:
            oracle.pyright.process.terminate()


if __name__ == "__main__":
    main()
