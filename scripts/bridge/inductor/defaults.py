"""Finds the config that the model runs a kernel with."""

import json

from ..description import UNSET, Config, Kernel
from ..frames import Message
from ..releases import best_config
from .launches import Found


def _saved_choice(
    kernel: Kernel, found: Found, configs_hash: str | None, notes: list[str]
) -> Message:
    """The config in the kernel's .best_config. A folder can hold those of several kernels."""
    choices = {}
    for path in found.folder.glob("*.best_config"):
        try:
            choice = json.loads(path.read_bytes())
        except (OSError, ValueError):
            continue
        if not isinstance(choice, dict):
            continue
        if path.stem == found.key and "kscript_version" in choice:
            return choice  # a capture saw the kernel run with it
        if configs_hash and best_config.belongs_to(choice, configs_hash):
            choices[path.name] = choice
    names = kernel.candidates[0]
    if len({json.dumps([choice.get(name) for name in names]) for choice in choices.values()}) <= 1:
        return next(iter(choices.values()), {})
    choice = choices.get(best_config.file_name(found.key), {})
    if not choice:
        notes.append("its .best_config cannot be told from a neighbour's; the default is the first")
    return choice


def _as_listed(choice: Message, name: str) -> int | str:
    if name not in choice:
        return UNSET
    return choice[name] if type(choice[name]) is int else repr(choice[name])


def default_config(
    kernel: Kernel, found: Found, configs_hash: str | None, notes: list[str]
) -> Config:
    choice = _saved_choice(kernel, found, configs_hash, notes)
    first = kernel.candidates[0]
    saved = {name: _as_listed(choice, name) for name in first}
    if saved in kernel.candidates:
        return saved
    # Inductor's descent leaves the candidates. Of a user's configs, only those listed have a grid.
    if not kernel.is_users and all(isinstance(value, int) for value in saved.values()):
        return saved
    if choice:
        notes.append("the config that it ran with is not among its own; the default is the first")
    return first
