"""Reads what a capture recorded: the description of each kernel, and the launches that ran."""

import hashlib
from pathlib import Path
from typing import Any

from .. import description
from ..description import Kernel, LaterVersion, Toolchain
from ..releases import jit, placeholders, runtime
from ..releases.module_source import key_of

DAMAGE = (OSError, ValueError, KeyError, TypeError, AttributeError)


def _why_unusable(path: Path, error: Exception) -> str:
    reason = str(error) if isinstance(error, LaterVersion) else "it is damaged"
    return f"{path.name} is not used: {reason}"


def launches_of(module: Path, text: str, warnings: list[str]) -> list[description.Launch]:
    """Those of every process. There are none unless all of the records can be trusted."""
    launches = []
    for path in sorted(module.parent.glob(f"{module.stem}.*.launches")):
        try:
            key, recorded = description.decode_launches(path.read_bytes())
        except (LaterVersion, *DAMAGE) as error:
            warnings.append(f"{_why_unusable(path, error)}; the sizes are those of compile time")
            return []
        if key != key_of(text):
            warnings.append(f"{module.name} has been edited, so its recorded launches are not used")
            return []
        launches += recorded
    return launches


def kernel_in(folder: Path, key: str, warnings: list[str]) -> Kernel | None:
    path = folder / f"{key}.kernel"
    if not path.is_file():
        return None
    try:
        return description.decode_kernel(path.read_bytes())
    except (LaterVersion, *DAMAGE) as error:
        warnings.append(f"{_why_unusable(path, error)}; the kernel is read from its source")
        return None


def as_placeholders(launch: description.Launch, unzeroed: set[int]) -> tuple[Any, ...]:
    """Its arguments, as a dry run would have them. A capture does not see whether the module zeroes
    a workspace, so all are taken as zeroed but those at the positions in `unzeroed`."""
    storages: dict[int, placeholders.Storage] = {}
    arguments: list[Any] = []
    for position, value in enumerate(launch.arguments):
        if isinstance(value, description.Tensor):
            tensor = placeholders.Tensor(value.shape, value.strides)
            tensor.storage = storages.setdefault(value.storage, tensor.storage)
            tensor.storage.is_zeroed = position not in unzeroed
            tensor.start = value.offset
            arguments.append(tensor)
        else:
            arguments.append(float(value) if isinstance(value, str) else value)
    return tuple(arguments)


def _use_libdevice(kernel: Kernel, path: str) -> None:
    option = jit.libdevice_option(path)
    kernel.build.options |= option
    for exception in kernel.build.exceptions:
        exception["options"] |= option
    kernel.code = hashlib.sha256(kernel.code.encode() + Path(path).read_bytes()).hexdigest()


def match_toolchain(kernel: Kernel, then: Toolchain) -> list[str]:
    """Has the kernel compiled as the captured program did, and says where that cannot be done."""
    now = runtime.toolchain(then.arch)
    warnings = []
    if then.triton != now.triton or then.imports != now.imports:
        warnings.append(
            f"it was captured with PyTorch {then.torch} and Triton {then.triton}, and is compiled "
            f"with {now.torch} and {now.triton}; set KSCRIPT_PYTHON to the model's Python"
        )
    elif then.ptxas != now.ptxas:
        warnings.append(
            f"the model's kernels were assembled by ptxas {then.ptxas} ({then.ptxas_path}), and "
            f"these are by {now.ptxas}; name the model's in TRITON_PTXAS_PATH, or in "
            "TRITON_PTXAS_BLACKWELL_PATH for a GPU that Triton gives its second ptxas"
        )
    if then.libdevice == now.libdevice:
        return warnings
    if then.libdevice and Path(then.libdevice).is_file():
        _use_libdevice(kernel, then.libdevice)
    else:
        own = "Triton's own"
        warnings.append(
            f"the model's libdevice was {then.libdevice or own}, and here it is "
            f"{now.libdevice or own}; set TRITON_LIBDEVICE_PATH as the model had it"
        )
    return warnings
