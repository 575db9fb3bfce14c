"""Calls the function that a request names, and writes the outputs that it gives to a file."""

import inspect
import math
import os
import runpy
import sys
import traceback
from collections.abc import Callable
from typing import Any

from .. import frames
from ..frames import Blobs, Message
from .arrays import Library, Numpy, Torch

OUTPUTS = ("output", "inout")


class Mistake(Exception):
    """The function does not fit the module. Its message is all that the user needs."""


def load_function(path: str, name: str) -> Callable[..., Any]:
    sys.path.insert(0, os.path.dirname(os.path.abspath(path)))
    function: Callable[..., Any] | None = runpy.run_path(path).get(name)
    if not callable(function):
        raise Mistake(f"{path} has no function {name}")
    return function


def library_for(function: Callable[..., Any]) -> Library:
    """PyTorch, if the file has imported it, unless the function's annotations ask for NumPy."""
    annotations = str(getattr(function, "__annotations__", {})).lower()
    if "torch" in sys.modules and "ndarray" not in annotations:
        return Torch()
    return Numpy()


def value_of(described: Message, arrays: list[Any]) -> Any:
    if "array" in described:
        return arrays[described["array"]]
    if "items" in described:
        return [value_of(item, arrays) for item in described["items"]]
    if "fields" in described:
        return {name: value_of(field, arrays) for name, field in described["fields"].items()}
    if "real" in described:
        return float(described["real"])
    if "integer" in described:
        return int(described["integer"])
    return described.get("flag")


def call(function: Callable[..., Any], request: Message, arrays: list[Any]) -> Any:
    """It gets the module's arguments in order, and by name whatever else it asks for."""
    positional = [value_of(described, arrays) for described in request["positional"]]
    named = {name: value_of(described, arrays) for name, described in request["named"].items()}
    offered = request["sizes"] | named
    signature = inspect.signature(function)
    try:
        given = signature.bind_partial(*positional).arguments
        takes_any = any(one.kind is one.VAR_KEYWORD for one in signature.parameters.values())
        wanted = offered if takes_any else signature.parameters
        keywords = {name: offered[name] for name in wanted if name in offered and name not in given}
        signature.bind(*positional, **keywords)
    except TypeError as error:
        raise Mistake(
            f"{error}. It is given {len(positional)} arguments in order, and may ask by name for"
            f" {', '.join(offered) or 'nothing'}; changes_answer adds params to those"
        ) from None
    return function(*positional, **keywords)


def results_of(returned: Any, outputs: list[int], arrays: list[Any]) -> list[Any]:
    """A function either writes its outputs in place, or returns them in order."""
    if returned is None:
        return [arrays[position] for position in outputs]
    results = list(returned) if isinstance(returned, tuple) else [returned]
    if len(results) != len(outputs):
        raise Mistake(f"it returned {len(results)} values, but there are {len(outputs)} outputs")
    return results


def answer(request: Message, blobs: Blobs) -> Blobs:
    function = load_function(request["path"], request["name"])
    library = library_for(function)
    views = request["arrays"]
    arrays = [
        library.load(blobs[str(position)], view["dtype"], view["shape"])
        for position, view in enumerate(views)
    ]
    outputs = [position for position, view in enumerate(views) if view["role"] in OUTPUTS]
    results = results_of(call(function, request, arrays), outputs, arrays)
    stored = {}
    for position, result in zip(outputs, results, strict=True):
        view = views[position]
        data, shape = library.store(result, view["dtype"])
        is_either_flat = len(shape) <= 1 or len(view["shape"]) <= 1
        has_its_size = math.prod(shape) == math.prod(view["shape"])
        if not (has_its_size and (is_either_flat or list(shape) == view["shape"])):
            raise Mistake(
                f"{view['name']} has the shape {view['shape']}, but it gave {list(shape)}"
            )
        if view["role"] == "output" and data and data == blobs[str(position)]:
            raise Mistake(f"it neither wrote {view['name']} in place nor returned it")
        stored[str(position)] = data
    return stored


def main(request_path: str, answer_path: str) -> None:
    with open(request_path, "rb") as file:
        request, blobs = next(frames.receive(file))
    try:
        stored = answer(request, blobs)
    except Mistake as mistake:
        sys.exit(str(mistake))
    except Exception as error:
        steps = traceback.extract_tb(error.__traceback__)
        own = [step for step in steps if step.filename == request["path"]]
        sys.exit("".join(traceback.format_exception_only(error) + traceback.format_list(own)))
    with open(answer_path, "wb") as out:
        frames.send(out, {}, stored)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2])
