"""Works out what Triton is to compile for one config."""

from types import ModuleType
from typing import Any

from ..description import OPTIONS, UNSET, Build, Config
from ..frames import Message
from ..releases import autotuning, decorators, jit
from ..releases.jit import Job
from . import placeholders


class Mistake(Exception):
    """The module does not fit its kernel. The arguments are the module's key, and the message."""


def described_job(module: ModuleType, build: Build, config: Config) -> Job:
    """For a kernel that has a description, as Inductor's do."""
    scope = vars(module)
    function = scope[build.entry]
    constants = {name: eval(text, scope) for name, text in build.constants.items()}
    parameters = jit.parameters(function)
    for parameter in parameters:
        value = config.get(parameter.name, UNSET)
        if value != UNSET:
            constants[parameter.name] = eval(value, scope) if isinstance(value, str) else value
        elif parameter.is_constexpr and parameter.default is not jit.NO_DEFAULT:
            constants.setdefault(parameter.name, parameter.default)
    signature, options = build.for_config(config)
    attributes = {tuple(path): promises for path, promises in build.attributes}
    given = [one.name for one in parameters if signature.get(one.name, "constexpr") != "constexpr"]
    return Job(function, signature, constants, attributes, options, list(range(len(given))))


def _nested_type(leaves: list[Message], depth: int) -> Any:
    """The type of a parameter, or of an item of a tuple, from the leaves that it is made of."""
    if len(leaves[0]["path"]) == depth:
        return leaves[0]["type"]
    items = range(leaves[-1]["path"][depth] + 1)
    parts = ([leaf for leaf in leaves if leaf["path"][depth] == item] for item in items)
    return tuple(_nested_type(part, depth + 1) for part in parts)


def captured_job(module: ModuleType, request: Message) -> Job:
    """For a launch that a capture saw. Its `arguments` are as Triton specialised them there."""
    scope = vars(module)
    function = scope[request["entry"]]
    leaves = request["arguments"]
    names = [parameter.name for parameter in jit.parameters(function)]
    signature = dict(zip(names, _nested_type(leaves, 0), strict=True)) if leaves else {}
    job = Job(function, signature, {}, {}, dict(request["options"]), [])
    for position, leaf in enumerate(leaves):
        path = tuple(leaf["path"])
        if leaf["type"] == "constexpr":
            is_named = "constant" not in leaf  # by the user, as one of the params
            value = (
                autotuning.from_shown(leaf["value"]) if is_named else eval(leaf["constant"], scope)
            )
            job.constants[path] = value
        else:
            job.passed.append(position)
        if "attributes" in leaf:
            job.attributes[path] = leaf["attributes"]
    return job


def _constants(parameters: list[jit.Parameter], values: Message) -> dict[str, Any]:
    constants = {}
    for parameter in parameters:
        if not parameter.is_constexpr:
            continue
        name = parameter.name
        constants[name] = values.get(name, parameter.default)
        if constants[name] is jit.NO_DEFAULT:
            raise Mistake("params", f"the constexpr {name} has no value; add it to params")
    return constants


def _values(kernel: Any, request: Message, names: list[str]) -> Message:
    """The config's values. A request with a `call` wants what the kernel's decorators add too."""
    config = dict(request["values"] or {})
    if "call" not in request:
        return {name: autotuning.from_shown(value) for name, value in config.items()}
    given = dict(zip(names, map(placeholders.value_of, request["call"]), strict=True))
    return decorators.apply(kernel, given, config, request.get("uses_own_configs", False))


def _type_of(argument: Message, value: Any) -> str:
    """A pre_hook may have given a descriptor another block."""
    if "box" not in argument:
        return str(argument["type"])
    block = list(value.block_shape if value else argument["box"])
    return f"tensordesc<{argument['type']}{block}>"


def user_job(module: ModuleType, request: Message) -> Job:
    """For a module.lua. It specialises on the arguments as a call from Python would."""
    entry, arguments = request["entry"], request["arguments"]
    kernel = getattr(module, entry, None)
    function = autotuning.jit_function(kernel)
    if function is None:
        message = f"the source has no @triton.jit function '{entry}'; set entry to one"
        raise Mistake("entry", message)
    options = dict(request["options"] or {})
    for name in options.keys() - jit.option_names():
        raise Mistake("options", f"Triton has no option '{name}'; remove it")
    parameters = jit.parameters(function)
    given = [(i, parameter) for i, parameter in enumerate(parameters) if not parameter.is_constexpr]
    names = [parameter.name for _, parameter in given]
    if len(names) != len(arguments):
        raise Mistake(
            "args",
            f"{entry} takes {len(names)} arguments ({', '.join(names)}), but is "
            f"given {len(arguments)}; list one for each parameter that is not a tl.constexpr",
        )
    values = _values(kernel, request, names)
    options |= {name: values[name] for name in OPTIONS if name in values}
    signature = {parameter.name: "constexpr" for parameter in parameters}
    job = Job(function, signature, _constants(parameters, values), {}, options, [])
    for index, ((position, parameter), argument) in enumerate(zip(given, arguments, strict=True)):
        if argument["type"] == "none":
            job.constants[parameter.name] = None
        elif argument.get("one") and parameter.folds_one:
            job.constants[parameter.name] = 1
        else:
            job.passed.append(index)
            job.signature[parameter.name] = _type_of(argument, values.get(parameter.name))
            if argument["aligned"] and parameter.folds_alignment:
                job.attributes[(position,)] = jit.ALIGNED
    job.zeroed = [
        i for i, name in enumerate(names) if getattr(values.get(name), "is_zeroed", False)
    ]
    return job
