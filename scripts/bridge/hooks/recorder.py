"""Writes the files of a capture: the modules that run, their kernels, and each kind of launch."""

import json
import secrets
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from .. import description
from ..description import Launch
from ..releases import running
from ..releases.module_source import key_of
from . import layouts, saving
from .inputs import Inputs
from .warning import warn

CONFIG_VERSION = 1
MOST_LAUNCHES = 20_000  # kinds of launch in one module


class Recorder:
    """For one process."""

    def __init__(self, folder: str, input_bytes: int | None) -> None:
        self.folder = folder
        self.process = secrets.token_hex(5)
        self.inputs = None if input_bytes is None else Inputs(input_bytes)
        self.modules: dict[str, Module] = {}
        self.described: dict[str, bool] = {}  # by the kernel's key
        self.configured: set[str] = set()

    def write(self, key: str, ending: str, data: bytes) -> None:
        """Where Inductor would."""
        saving.write(Path(self.folder, key[1:3], f"{key}.{ending}"), data)

    def begin_call(self, graph: Any, inputs: Sequence[Any]) -> "Call":
        key = running.graph_key(graph)
        if key not in self.modules:
            self.modules[key] = Module(self, running.read_graph(graph), inputs)
        return Call(self.modules[key], inputs)

    def describe(self, key: str, source: str) -> bool:
        """Returns whether the kernel's launches can be understood later."""
        if key in self.described:
            return self.described[key]
        self.described[key] = True
        try:
            from ..releases import kernels

            kernel = kernels.describe_running(key, source)
        except description.Unsupported:  # reading the folder comes to this too, and says why
            return True
        except Exception as error:
            reason = f"{type(error).__name__}: {error}"
            warn(f"a kernel could not be described, so its module's sizes are not kept ({reason})")
            self.described[key] = False
            return False
        self.write(key, "kernel", description.encode_kernel(kernel))
        return True

    def save(self) -> None:
        for module in list(self.modules.values()):
            module.save()


class Module:
    def __init__(self, recorder: Recorder, graph: running.Graph, inputs: Sequence[Any]) -> None:
        self.recorder = recorder
        self.graph = graph
        self.integer_inputs = [i for i, value in enumerate(inputs) if type(value) is int]
        self.launches: dict[tuple[Any, ...], Launch] = {}
        self.latest: dict[str, Launch] = {}  # by the kernel's variable
        self.is_described = True  # so is every kernel that it has launched
        self.schedule = saving.Schedule()
        recorder.write(graph.key, "py", graph.source.encode())
        for source in graph.kernels.values():
            recorder.write(key_of(source), "py", source.encode())

    def save_config(self, key: str, autotuner: Any) -> None:
        if key not in self.recorder.configured:
            self.recorder.configured.add(key)
            choice = running.config_in_use(autotuner) | {"kscript_version": CONFIG_VERSION}
            self.recorder.write(key, "best_config", json.dumps(choice, default=str).encode())

    def save(self) -> None:
        if self.launches and self.is_described:
            launches = list(self.launches.values())
            data = description.encode_launches(key_of(self.graph.source), launches)
            self.recorder.write(self.graph.key, f"{self.recorder.process}.launches", data)

    def save_if_due(self) -> None:
        if self.schedule.is_due():
            self.save()


class Call:
    """One call of a module."""

    def __init__(self, module: Module, inputs: Sequence[Any]) -> None:
        self.module = module
        self.integers = {str(position): inputs[position] for position in module.integer_inputs}
        self.position = 0

    def find_launch(self, autotuner: Any, values: Sequence[Any]) -> Launch:
        """This runs before every launch, so it is quick for one that has been seen."""
        self.position += 1
        variable = running.variable_of(autotuner)
        kind = (self.position, variable, *[value for value in values if type(value) is int])
        return self.module.launches.get(kind) or self._add_launch(kind, autotuner, values)

    def _add_launch(self, kind: tuple[Any, ...], autotuner: Any, values: Sequence[Any]) -> Launch:
        module, recorder = self.module, self.module.recorder
        variable = running.variable_of(autotuner)
        if len(module.launches) >= MOST_LAUNCHES and variable in module.latest:
            warn(f"a module has over {MOST_LAUNCHES} kinds of launch; later sizes count as earlier")
            return module.latest[variable]
        source = module.graph.kernels[variable]
        key = key_of(source)
        launch = Launch(key, self.position, layouts.describe(values), self.integers)
        module.launches[kind] = module.latest[variable] = launch
        module.is_described &= recorder.describe(key, source)
        if recorder.inputs:
            packed = recorder.inputs.pack(key, variable, running.inputs_of(autotuner, values))
            if packed:
                recorder.write(key, *packed)
        return launch
