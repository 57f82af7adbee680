"""Every Python of the test command imports this. It attaches a reporter once pytest, unittest or tox is imported."""

import importlib
import importlib.machinery
import importlib.util
import os
import sys

HERE = os.path.dirname(os.path.abspath(__file__))
REPORTERS = {"_pytest.config": "landfall_pytest", "unittest.runner": "landfall_unittest", "tox": "landfall_tox"}


class ImportWatcher:
    def find_spec(self, name, path=None, target=None):
        reporter = REPORTERS.pop(name, None)
        spec = reporter and importlib.util.find_spec(name)
        if not spec:
            return None
        execute = spec.loader.exec_module

        def execute_and_attach(module):
            execute(module)
            if module.__name__ == name:
                importlib.import_module(reporter).attach(module)

        spec.loader.exec_module = execute_and_attach
        return spec


def run_hidden_sitecustomize():
    others = [folder for folder in sys.path if os.path.abspath(folder) != HERE]
    spec = importlib.machinery.PathFinder.find_spec("sitecustomize", others)
    if spec:
        spec.loader.exec_module(importlib.util.module_from_spec(spec))


if os.environ.get("LANDFALL_REPORTS") and not os.environ.get("LANDFALL_REPORT"):
    sys.meta_path.insert(0, ImportWatcher())
run_hidden_sitecustomize()
