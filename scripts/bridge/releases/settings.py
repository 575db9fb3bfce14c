"""Changes Inductor's settings."""

import importlib
from typing import Any


def change_settings(settings: dict[str, Any]) -> dict[str, str]:
    """Returns why each setting that could not be changed was refused. Inductor checks no types."""
    refused = {}
    for name, value in settings.items():
        config = importlib.import_module("torch._inductor.config")
        present = getattr(config, name, KeyError)
        if present is KeyError:
            refused[name] = "this PyTorch has no such setting"
        elif isinstance(present, (int, float)) and isinstance(value, str):
            refused[name] = f"{value!r} is not like its present value, {present!r}"
        else:
            setattr(config, name, value)
    return refused
