"""tox gives its commands few of its own variables. This hands on those that make their runners report."""

import os
import subprocess

HERE = os.path.dirname(os.path.abspath(__file__))
HANDED_ON = ("CI", "LANDFALL_REPORTS", "LANDFALL_CHOSEN", "PYTHONDONTWRITEBYTECODE")


def add_hooks(env):
    own = {name: os.environ[name] for name in HANDED_ON if name in os.environ}
    path = os.pathsep.join(filter(None, [HERE, env.get("PYTHONPATH")]))
    return dict(own, **dict(env, PYTHONPATH=path))


def attach(_tox):
    start = subprocess.Popen.__init__

    # Every version of tox starts its commands this way, whichever file holds its config.
    def start_with_hooks(self, *args, **options):
        if options.get("env") is not None and not os.environ.get("LANDFALL_REPORT"):
            options["env"] = add_hooks(options["env"])
        start(self, *args, **options)

    subprocess.Popen.__init__ = start_with_hooks
