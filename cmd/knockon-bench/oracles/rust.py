"""Prints the call sites of a Cargo workspace, resolved by `rust-analyzer lsif`, as JSON Lines.

Usage: python3 rust.py DIR --std RUST_SRC/library [--vendor DIR_OF_CRATE_DIRS ...] [--lsif CACHE]

Needs git, cargo, rustc and rust-analyzer on PATH, and the source of the standard library.

Works offline and writes nothing in DIR: the crate graph is built from `cargo metadata --no-deps`.
Third-party crates are taken by name from the --vendor folders; missing ones stay unresolved.
"""

import argparse
import contextlib
import functools
import glob
import json
import os
import re
import subprocess
import tempfile
from typing import Any
from urllib.parse import unquote, urlparse

Json = dict[str, Any]
Range = tuple[int, int, int, int]  # start line and column, end line and column; from 0, in UTF-16 units

LIBRARY_KINDS = {"lib", "rlib", "staticlib", "cdylib", "dylib"}
SIGNATURE = re.compile(
    r"^(?:pub(?:\([^)]*\))? )?(?:(?:const|async|unsafe|default|safe|extern(?: \"[^\"]*\")?) )*fn (?:r#)?(\w+)",
    re.MULTILINE,
)


def run(*command: str) -> str:
    return subprocess.check_output(command, text=True)


def metadata(manifest: str) -> list[Json]:
    output = run("cargo", "metadata", "--no-deps", "--offline", "--format-version=1", "--manifest-path", manifest)
    return json.loads(output)["packages"]


def default_features(package: Json) -> list[str]:
    features, todo = set(), ["default"]
    while todo:
        feature = todo.pop()
        if feature not in features and feature in package["features"]:
            features.add(feature)
            todo += package["features"][feature]
    return sorted(features)


def reaches(crates: list[Json], start: int, goal: int, seen: set[int]) -> bool:
    if start == goal:
        return True
    if start in seen:
        return False
    seen.add(start)
    return any(reaches(crates, dep["crate"], goal, seen) for dep in crates[start]["deps"])


def crate_graph(root: str, vendors: list[str]) -> list[Json]:
    """The crates of the workspace and the vendor folders, as rust-project.json lists them."""
    packages = {package["name"]: package for package in metadata(os.path.join(root, "Cargo.toml"))}
    members = set(packages)
    for vendor in vendors:
        for manifest in sorted(glob.glob(os.path.join(os.path.realpath(vendor), "*", "Cargo.toml"))):
            with contextlib.suppress(subprocess.CalledProcessError):
                for package in metadata(manifest):
                    packages.setdefault(package["name"], package)

    crates: list[Json] = []
    origins: list[tuple[Json, bool]] = []  # each crate's package, and whether it is that package's library
    libraries: dict[str, int] = {}
    for name, package in packages.items():
        features = [f'feature="{feature}"' for feature in default_features(package)]
        for target in package["targets"]:
            is_library = not LIBRARY_KINDS.isdisjoint(target["kind"])
            if is_library:
                libraries[name] = len(crates)
            elif name not in members:
                continue
            origins.append((package, is_library))
            crates.append(
                {
                    "display_name": target["name"].replace("-", "_"),
                    "root_module": target["src_path"],
                    "edition": target["edition"],
                    "deps": [],
                    "is_workspace_member": name in members,
                    "env": {"CARGO_PKG_VERSION": package["version"]},
                    "cfg": [*features, "test"] if name in members else features,
                }
            )

    for dev in (False, True):  # Dev-dependencies come last, and those that close a cycle are dropped.
        for i, (package, is_library) in enumerate(origins):
            wanted = [
                (d["name"], d["rename"])
                for d in package["dependencies"]
                if (d["kind"] == "dev") == dev
                and (package["name"] in members or (not dev and d["name"] not in members))
            ]
            if not is_library and not dev:
                wanted.append((package["name"], None))
            for name, alias in wanted:
                if name in libraries and not reaches(crates, libraries[name], i, set()):
                    library = libraries[name]
                    dep = {"crate": library, "name": (alias or crates[library]["display_name"]).replace("-", "_")}
                    if dep not in crates[i]["deps"]:
                        crates[i]["deps"].append(dep)
    return crates


def write_index(lsif: str, crates: list[Json], std: str, scratch: str) -> None:
    # Without the library's Cargo.toml, whose dependencies need a network, rust-analyzer wires std up by itself.
    library = os.path.join(scratch, "library")
    os.mkdir(library)
    for name in ("core", "alloc", "std", "stdarch", "portable-simd", "backtrace", "test"):
        os.symlink(os.path.join(os.path.realpath(std), name), os.path.join(library, name))
    project = {"sysroot": run("rustc", "--print", "sysroot").strip(), "sysroot_src": library, "crates": crates}
    manifest = os.path.join(scratch, "rust-project.json")
    with open(manifest, "w") as file:
        json.dump(project, file)
    with open(lsif + ".part", "w") as file:
        environment = {**os.environ, "CARGO_NET_OFFLINE": "true"}
        subprocess.run(["rust-analyzer", "lsif", manifest], stdout=file, check=True, env=environment)
    os.rename(lsif + ".part", lsif)


class Index:
    """The part of an LSIF dump that leads from a name to its definitions and its hover text. Keys are vertex ids."""

    def __init__(self, lsif: str) -> None:
        self.documents: dict[int, str] = {}
        self.ranges: dict[int, Range] = {}
        self.document_of: dict[int, int] = {}
        self.results_of: dict[int, set[int]] = {}
        self.definition_of: dict[int, int] = {}
        self.hover_of: dict[int, int] = {}
        self.hovers: dict[int, str] = {}
        self.items: dict[int, list[tuple[int, int]]] = {}
        with open(lsif) as file:
            for line in file:
                self.add(json.loads(line))

    def add(self, entry: Json) -> None:
        match entry["label"]:
            case "document":
                self.documents[entry["id"]] = os.path.normpath(unquote(urlparse(entry["uri"]).path))
            case "range":
                start, end = entry["start"], entry["end"]
                self.ranges[entry["id"]] = start["line"], start["character"], end["line"], end["character"]
            case "contains":
                self.document_of.update(dict.fromkeys(entry["inVs"], entry["outV"]))
            case "next":
                self.results_of.setdefault(entry["outV"], set()).add(entry["inV"])
            case "textDocument/definition":
                self.definition_of[entry["outV"]] = entry["inV"]
            case "textDocument/hover":
                self.hover_of[entry["outV"]] = entry["inV"]
            case "hoverResult":
                self.hovers[entry["id"]] = entry["result"]["contents"]["value"].split("\n---")[0]
            case "item" if "property" not in entry:
                self.items.setdefault(entry["outV"], []).extend((entry["document"], r) for r in entry["inVs"])

    def names(self, tracked: dict[str, str]) -> dict[tuple[str, Range], set[int]]:
        """The result sets of each name in the tracked files, by path and range."""
        names: dict[tuple[str, Range], set[int]] = {}
        for vertex, results in self.results_of.items():
            path = self.documents.get(self.document_of.get(vertex, -1), "")
            if path in tracked:
                names.setdefault((path, self.ranges[vertex]), set()).update(results)
        return names

    def hover(self, result: int) -> str:
        return self.hovers.get(self.hover_of.get(result, -1), "")

    def definitions(self, result: int) -> list[tuple[str, Range]]:
        items = self.items.get(self.definition_of.get(result, -1), [])
        return [(self.documents[document], self.ranges[vertex]) for document, vertex in items]


@functools.cache
def source(path: str) -> tuple[str, list[int]]:
    """A file's text and the offsets where its lines start."""
    with open(path, encoding="utf-8", newline="") as file:
        text = file.read()
    return text, [0] + [newline.end() for newline in re.finditer("\n", text)]


def surroundings(path: str, where: Range) -> tuple[str, str, str]:
    """The text before a range, in it, and after it."""
    text, starts = source(path)

    def offset(line: int, column: int) -> int:
        units = text[starts[line] : starts[line] + column].encode("utf-16-le")[: 2 * column]
        return starts[line] + len(units.decode("utf-16-le", "ignore"))

    start, end = offset(where[0], where[1]), offset(where[2], where[3])
    return text[max(0, start - 200) : start], text[start:end], text[end : end + 400]


def opens_arguments(after: str) -> bool:
    after = after.lstrip()
    if after.startswith("::<"):
        depth = 0
        for i, character in enumerate(after):
            depth += (character == "<") - (character == ">" and after[i - 1] != "-")
            if i > 1 and depth == 0:
                return after[i + 1 :].lstrip().startswith("(")
    return after.startswith("(")


def is_call(before: str, token: str, after: str) -> bool:
    if not re.fullmatch(r"(r#)?\w+", token) or not opens_arguments(after):
        return False
    declares, in_attribute = re.search(r"\bfn\s+$", before), re.search(r"#!?\[[^\]\n]*$", before)
    return not declares and not in_attribute


def classify(index: Index, tracked: dict[str, str], site: tuple[str, Range], result: int) -> Json | None:
    """What one result set says that the call at site calls; None if it is not conclusive."""
    definitions = index.definitions(result)
    if len(definitions) != 1:
        return None
    hover = index.hover(result)
    function = SIGNATURE.search(hover)
    path, where = definitions[0]
    if path not in tracked:
        return {"name": function[1], "targets": []} if function else None

    lead, name, rest = surroundings(path, where)
    targets = [{"file": tracked[path], "line": where[0] + 1}]
    if function:
        written = re.search(r"\bfn\s+$", lead) and name.removeprefix("r#") == function[1]
        return {"name": function[1], "targets": targets} if written else None

    before, token, _ = surroundings(*site)
    is_variable = re.search(rf"^(let )?(mut |ref )*{re.escape(token)}: ", hover, re.MULTILINE)
    if not is_variable or (path, where) == site or re.search(r"(\.|::)\s*$", before):
        return None
    if re.search(r"\blet\s+(mut\s+)?$", lead):
        is_closure = re.match(r"\s*=\s*(move\s*)?\|", rest)
        return {"name": name, "targets": targets, "kind": "closure"} if is_closure else None
    is_parameter = not re.search(r"^let ", hover, re.MULTILINE)
    return {"name": name, "targets": [], "kind": "local"} if is_parameter else None


def main() -> None:
    parser = argparse.ArgumentParser(description="Prints the call sites of a Cargo workspace as JSON Lines.")
    parser.add_argument("dir")
    parser.add_argument("--std", required=True, help="the library folder of the Rust source")
    parser.add_argument("--vendor", action="append", default=[], help="a folder of third-party crates")
    parser.add_argument("--lsif", help="where to keep the index; reused if it exists")
    args = parser.parse_args()

    root = os.path.realpath(args.dir)
    tracked = {os.path.join(root, file): file for file in run("git", "-C", root, "ls-files", "-z").split("\0") if file}
    with tempfile.TemporaryDirectory() as scratch:
        lsif = args.lsif or os.path.join(scratch, "index.lsif")
        if not os.path.exists(lsif):
            write_index(lsif, crate_graph(root, args.vendor), args.std, scratch)
        index = Index(lsif)

    for site, results in sorted(index.names(tracked).items()):
        if not is_call(*surroundings(*site)):
            continue
        first, *others = (classify(index, tracked, site, result) for result in results)
        if first and all(other == first for other in others):
            path, where = site
            print(json.dumps({"file": tracked[path], "line": where[0] + 1, **first}, separators=(",", ":")))


if __name__ == "__main__":
    main()
