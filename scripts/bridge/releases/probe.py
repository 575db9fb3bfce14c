"""Prints, as one line of JSON, where this Python keeps Triton and PyTorch. Imports neither."""

import sys

sys.path[:] = [folder for folder in sys.path if folder]  # never code from the current folder

import importlib.util  # noqa: E402
import json  # noqa: E402
import os  # noqa: E402
import re  # noqa: E402

# Files that change whenever the package is installed again. Only some builds of PyTorch have ptxas.
WATCHED = {
    "triton": ["__init__.py", "_C/libtriton.so", "backends/nvidia/bin/ptxas"],
    "torch": [
        "version.py",
        "_inductor/runtime/triton_heuristics.py",
        "_inductor/runtime/triton_helpers.py",
        "bin/ptxas",
    ],
}


VERSION_FILES = {"triton": "__init__.py", "torch": "version.py"}


def version_in(path: str) -> str:
    try:
        with open(path, errors="replace") as file:
            found = re.search(r"""^__version__ = ['"](.*)['"]""", file.read(), re.MULTILINE)
    except OSError:
        return "unknown"
    return found[1] if found else "unknown"


def main() -> None:
    versions = {"python": sys.version.split()[0]}
    found: dict[str, object] = {"executable": sys.executable, "folders": sys.path}
    found["has_ray"] = importlib.util.find_spec("ray") is not None
    watched = list(sys.path)
    for package, names in WATCHED.items():
        spec = importlib.util.find_spec(package)
        if spec and spec.origin:
            found[package] = folder = os.path.dirname(spec.origin)
            paths = [os.path.join(folder, name) for name in names]
            watched += [path for path in paths if os.path.exists(path)]
            versions[package] = version_in(os.path.join(folder, VERSION_FILES[package]))
    print("\n" + json.dumps({**found, "watched": watched, "versions": versions}), end="")


main()
