"""Works out what Triton is to compile for one config."""

from types import ModuleType
from typing import Any

from ..description import OPTIONS, UNSET, Build, Config
from ..frames import Message
from ..releases import jit
from ..releases.jit import Job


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
    return Job(function, signature, constants, attributes, options, given)


def _constants(parameters: list[jit.Parameter], config: Message) -> dict[str, Any]:
    constants = {}
    for parameter in parameters:
        if not parameter.is_constexpr:
            continue
        name = parameter.name
        constants[name] = config.get(name, parameter.default)
        if constants[name] is jit.NO_DEFAULT:
            raise Mistake("params", f"the constexpr {name} has no value; add it to params")
    return constants


def user_job(module: ModuleType, request: Message, config: Message) -> Job:
    """For a module.lua. It specialises on the arguments as a call from Python would."""
    entry, arguments = request["entry"], request["arguments"]
    function = jit.unwrapped(getattr(module, entry, None))
    if function is None:
        message = f"the source has no @triton.jit function '{entry}'; set entry to one"
        raise Mistake("entry", message)
    options = dict(request["options"] or {})
    for name in options.keys() - jit.option_names():
        raise Mistake("options", f"Triton has no option '{name}'; remove it")
    options |= {name: config[name] for name in OPTIONS if name in config}
    parameters = jit.parameters(function)
    passed = [
        (i, parameter) for i, parameter in enumerate(parameters) if not parameter.is_constexpr
    ]
    given = [parameter.name for _, parameter in passed]
    if len(given) != len(arguments):
        raise Mistake(
            "args",
            f"{entry} takes {len(given)} arguments ({', '.join(given)}), but is "
            f"given {len(arguments)}; list one for each parameter that is not a tl.constexpr",
        )
    signature = {parameter.name: "constexpr" for parameter in parameters}
    job = Job(function, signature, _constants(parameters, config), {}, options, given)
    for (position, parameter), argument in zip(passed, arguments, strict=True):
        if argument.get("one") and parameter.folds_one:
            job.constants[parameter.name] = 1
            continue
        job.signature[parameter.name] = argument["type"]
        if argument["aligned"] and parameter.folds_alignment:
            job.attributes[(position,)] = jit.ALIGNED
    return job
