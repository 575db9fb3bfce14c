"""Describes a launch at other values of its module's symbolic sizes."""

import functools

from .. import description
from ..description import Kernel, Unsupported
from ..frames import Blobs, Message
from ..releases import dry_run, naming
from . import arguments, entries

MOST_INDEXED = 1 << 31


@functools.lru_cache(maxsize=8)
def _module(data: bytes) -> dry_run.Module:
    text = data.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")
    return dry_run.Module(text, "module.py")


@functools.lru_cache(maxsize=64)
def _run_at(data: bytes, sizes: tuple[tuple[str, int], ...]) -> dry_run.DryRun:
    if not sizes:
        return _module(data).follow()
    return _module(data).follow(_run_at(data, ()).symbols | dict(sizes))


def _check_limits(kernel: Kernel, taken: arguments.Arguments) -> None:
    """PyTorch's guards are not in the module. These are the ones that the kernel's code shows."""
    numbers = arguments.numbers_in(taken.named)
    for name, most in kernel.limits.most_reduced.items():
        if numbers.get(name, 0) > most:
            raise Unsupported(f"it reduces at most {most} elements; PyTorch would compile another")
    sizes = [size for name, size in numbers.items() if naming.NUMEL.fullmatch(name)]
    sizes += map(arguments.extent, taken.tensors.values())
    is_narrow = kernel.build.signature.get(naming.numel_of("x")) == "i32"
    if is_narrow and max(sizes, default=0) >= MOST_INDEXED:
        raise Unsupported("it indexes with 32 bits; PyTorch would compile another")


def resize(request: Message, known: Blobs) -> Message:
    """The fields of an entry that change with its sizes."""
    kernel = description.decode_kernel(known[request["kernel"]])
    run = _run_at(known[request["module"]], tuple(sorted(request["sizes"].items())))
    for launch in run.launches:
        if (launch.position, launch.kernel.key) != (request["position"], request["key"]):
            continue
        try:
            taken = arguments.Arguments(kernel, arguments.by_name(kernel, launch.arguments), None)
            _check_limits(kernel, taken)
            return entries.launch_fields(kernel, taken, has_compiled_sizes=False)
        except Unsupported as error:
            return {"unsupported": str(error)}
    reason = run.warnings[-1] if run.warnings else "does not launch it"
    return {"unsupported": f"at these sizes, its module {reason}"}
