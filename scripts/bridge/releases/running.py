"""Reads Inductor's own objects, inside a program that is being captured."""

import ast
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from . import module_source, naming


@dataclass
class Graph:
    key: str  # the name of its module's file
    source: str
    kernels: dict[str, str]  # the source of each, by its variable


def read_graph(graph: Any) -> Graph:
    text = graph.source_code
    found = module_source.definitions(text, ast.parse(text))
    sources = {definition.variable: definition.source for definition in found}
    # From PyTorch 2.16, the graph has the sources that its kernels were really compiled from.
    for variable, (_, source) in getattr(graph, "kernel_sources", {}).items():
        sources[variable] = source
    return Graph(graph.cache_key, text, sources)


def graph_key(graph: Any) -> str:
    return str(graph.cache_key)


def variable_of(autotuner: Any) -> str:
    """A kernel that has a pick is not in the file that its module says, but it keeps its name."""
    return str(autotuner.inductor_meta["kernel_name"])


def config_in_use(autotuner: Any) -> dict[str, Any]:
    """Once the kernel has run."""
    config = autotuner.launchers[0].config
    values = {**config.kwargs, "num_warps": config.num_warps, "num_stages": config.num_stages}
    if getattr(config, "maxnreg", None):
        values["maxnreg"] = config.maxnreg
    return values


def inputs_of(autotuner: Any, values: Sequence[Any]) -> dict[str, Any]:
    """By name, the values of a launch that decide what it does."""
    names = [param.name for param in autotuner.fn.params if not param.is_constexpr]
    updated = getattr(autotuner, "mutated_arg_names", ())
    ignored = (naming.RESULT, naming.WORKSPACE, naming.SEED_OFFSET)
    return {
        name: value
        for name, value in zip(names, values, strict=False)  # a template's grid follows
        if name in updated or not any(pattern.fullmatch(name) for pattern in ignored)
    }


def descriptor_layout(value: Any) -> tuple[Any, list[int], list[int]] | None:
    """The tensor, shape and strides of a tensor descriptor; None for any other value."""
    if type(value).__name__ != "TensorDescriptor":
        return None
    return value.base, list(value.shape), list(value.strides)
