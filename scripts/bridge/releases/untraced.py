"""Keeps torch.compile out of kscript's own code. Like the hooks, this runs under Python 3.8.

After a graph break at a kernel, TorchDynamo traces every function that the launch goes through,
and would compile graphs of whatever kscript does with tensors there.
"""

import sys
from typing import Any


def untraced(function: Any) -> Any:
    """Importing TorchDynamo takes seconds, so it is asked only once the program has imported it."""
    disabled: Any = []

    def call(*args: Any, **named: Any) -> Any:
        if not disabled and "torch._dynamo" in sys.modules:
            disabled.append(sys.modules["torch"].compiler.disable(function))
        return (disabled[0] if disabled else function)(*args, **named)

    return call
