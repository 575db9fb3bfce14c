"""Python runs this first in a program that kscript watches, from a copy that is on PYTHONPATH."""

import importlib
import os
import sys

importlib.import_module("kscript_bridge.hooks.startup").install()

# The program is to find its own modules, and that includes the sitecustomize that this one hides.
_here = os.path.dirname(os.path.abspath(__file__))
sys.path[:] = [folder for folder in sys.path if os.path.abspath(folder) != _here]
_own = sys.modules.pop(__name__)
try:
    __import__(__name__)
except ImportError as error:
    if error.name != __name__:
        raise
finally:
    sys.modules.setdefault(__name__, _own)
