"""Hatchling's build hook: runs make, and gives the wheel the files that install.sh lays out."""

import os
import platform
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# The program holds the tracer as data, so its own symbols do not say what the tracer needs.
BINARIES = ["build/kscript", "build/obj/tracer.so"]
GLIBC_LIBRARY = re.compile(r"(libc|libm|libdl|libpthread|ld-linux[\w-]*)\.so\.\d+")

# pip and uv set these to isolate the build, and the user to say where the wheel goes. They would
# mislead the Python and the pip that setup.sh runs to find or fetch CUDA's headers.
NOT_FOR_MAKE = {
    "PYTHONPATH",
    "PYTHONNOUSERSITE",
    "VIRTUAL_ENV",
    "PIP_BUILD_TRACKER",
    "PIP_PREFIX",
    "PIP_PYTHON",
    "PIP_ROOT",
    "PIP_TARGET",
    "PIP_USER",
    "MAKEFLAGS",  # of an outer make, whose job slots do not reach this far
}

NOT_EDITABLE = (
    "kscript cannot be installed as editable, because it is a compiled program with its recipes "
    "built in. Install it without -e, or run `make` after each edit and use build/kscript."
)


def run(command: list[str], root: Path) -> None:
    environment = {name: value for name, value in os.environ.items() if name not in NOT_FOR_MAKE}
    environment["SETUP_NO_PROMPT"] = "1"  # pip hides our output, so a prompt would look like a hang
    ran = subprocess.run(command, cwd=root, env=environment, stdin=subprocess.DEVNULL)
    if ran.returncode != 0:
        sys.exit(f"kscript's wheel was not built: `{' '.join(command)}` failed, as it says above.")


def glibc_minor(symbol_version: str) -> int:
    """Returns the N of the first glibc 2.N that is known to have this version of a symbol."""
    numbered = re.match(r"GLIBC_2\.(\d+)", symbol_version)
    if numbered:
        return int(numbered[1])
    # A name such as GLIBC_ABI_DT_RELR has no number, but this machine's glibc has it.
    return int(platform.libc_ver()[1].split(".")[1])


def platform_tag(binaries: list[Path]) -> str:
    """Returns the oldest manylinux that runs them all, or plain Linux if glibc is not enough."""
    command = ["readelf", "--wide", "--dynamic", "--version-info", *map(str, binaries)]
    listing = subprocess.check_output(command, text=True, env={**os.environ, "LC_ALL": "C"})
    libraries = re.findall(r"\(NEEDED\).*\[(.*)\]", listing)
    symbol_versions = re.findall(r"Name: (GLIBC_\S+)", listing)
    if not symbol_versions or not all(map(GLIBC_LIBRARY.fullmatch, libraries)):
        return f"linux_{platform.machine()}"
    return f"manylinux_2_{max(map(glibc_minor, symbol_versions))}_{platform.machine()}"


class ProgramHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            sys.exit(NOT_EDITABLE)
        if sys.platform != "linux":
            sys.exit("kscript runs only on Linux.")
        if not shutil.which("make"):
            sys.exit("Building kscript needs make. Install it first: sudo apt-get install make")

        root = Path(self.root)
        run(["make", "--silent", f"-j{len(os.sched_getaffinity(0))}", *BINARIES], root)
        self.staging = tempfile.TemporaryDirectory(prefix="kscript-wheel-")
        run(["scripts/install.sh", "stage", self.staging.name], root)

        # Each file is named, because bypass-selection leaves out the contents of a folder.
        prefix = Path(self.staging.name)
        shared = sorted(path for path in prefix.glob("share/**/*") if path.is_file())
        build_data["shared_data"] = {str(path): str(path.relative_to(prefix)) for path in shared}
        build_data["shared_scripts"] = {str(prefix / "bin/kscript"): "kscript"}
        build_data["pure_python"] = False
        build_data["tag"] = "py3-none-" + platform_tag([root / path for path in BINARIES])

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.staging.cleanup()
