"""Reads the .best_config files in which Inductor keeps what its autotuner chose."""

import ast
import functools
import hashlib
import pkgutil
from typing import Any

from . import versions


def belongs_to(choice: dict[str, Any], configs_hash: str) -> bool:
    """Whether it was chosen among these configs. Several kernels can have the same ones."""
    return choice.get("configs_hash") == configs_hash


@functools.cache
def _build_digest() -> bytes:
    """The installed PyTorch's hash of itself, made with its own function and list of files."""
    folder = versions.torch_folder() / "_inductor"
    tree = ast.parse((folder / "codecache.py").read_bytes())
    functions = {node.name: node for node in tree.body if isinstance(node, ast.FunctionDef)}
    scope: dict[str, Any] = {"pkgutil": pkgutil}
    exec("from __future__ import annotations\n" + ast.unparse(functions["build_code_hash"]), scope)
    digest = hashlib.sha256(versions.torch_version().encode())
    scope["build_code_hash"]([str(versions.torch_folder())], "", digest)
    extra_files = next(n for n in ast.walk(functions["torch_key"]) if isinstance(n, ast.Tuple))
    for name in ast.literal_eval(extra_files):
        if (folder / name).exists():
            digest.update((folder / name).read_bytes())
    return digest.digest()


def file_name(key: str) -> str:
    """The file in which the installed PyTorch keeps a kernel's choice. Takes a second at first."""
    kernel_digest = hashlib.sha256(f"{key}.py:".encode()).hexdigest()
    return hashlib.sha256(kernel_digest.encode() + _build_digest()).hexdigest() + ".best_config"
