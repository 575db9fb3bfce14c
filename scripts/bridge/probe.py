"""Prints, as one line of JSON, where this Python keeps Triton and PyTorch. Imports neither."""

import sys

sys.path[:] = [folder for folder in sys.path if folder]  # never code from the current folder

import importlib.util  # noqa: E402
import json  # noqa: E402
import os  # noqa: E402

# Files that change whenever the package is installed again.
WATCHED = {
    "triton": ["__init__.py", "_C/libtriton.so", "backends/nvidia/bin/ptxas"],
    "torch": [
        "version.py",
        "_inductor/runtime/triton_heuristics.py",
        "_inductor/runtime/triton_helpers.py",
    ],
}


def main() -> None:
    found: dict[str, object] = {"executable": sys.executable, "folders": sys.path}
    watched = list(sys.path)
    for package, names in WATCHED.items():
        spec = importlib.util.find_spec(package)
        if spec and spec.origin:
            found[package] = folder = os.path.dirname(spec.origin)
            watched += [os.path.join(folder, name) for name in names]
    print("\n" + json.dumps({**found, "watched": watched}), end="")


main()
