"""Starts knockon's recorder, and then runs the sitecustomize that this one hides."""

import importlib.machinery
import importlib.util
import os
import sys


def run_hidden() -> None:
    here = os.path.dirname(__file__)
    spec = importlib.machinery.PathFinder.find_spec("sitecustomize", [folder for folder in sys.path if folder != here])
    if spec and spec.loader:
        module = sys.modules["sitecustomize"] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)


if os.environ.get("KNOCKON_RECORD_DIR"):
    import knockon_tracer

    knockon_tracer.tracer.start()
    if os.environ.get("KNOCKON_RECORD_UNITTEST"):
        import knockon_unittest

        knockon_unittest.install()
run_hidden()
