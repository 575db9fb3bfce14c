"""Objects that stand for the parts of PyTorch which are not loaded."""

from collections.abc import Callable
from typing import Any


class Inert:
    """Any attribute, call or item of it is another Inert. Its truth is unknown, so asking fails.

    `resolve` gives the object for a dotted name, which lets a few names be real."""

    calls = 0  # of any of them, none of which gave a true answer

    def __init__(self, name: str, resolve: Callable[[str], Any]) -> None:
        self.inert_name = name
        self.inert_resolve = resolve

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return self.inert_resolve(f"{self.inert_name}.{name}")

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        Inert.calls += 1
        return Inert(f"{self.inert_name}()", self.inert_resolve)

    def __getitem__(self, index: Any) -> Any:
        return Inert(f"{self.inert_name}[]", self.inert_resolve)

    def __iter__(self) -> Any:
        raise TypeError(f"the contents of {self.inert_name} are not known without running PyTorch")

    def __bool__(self) -> bool:
        raise TypeError(f"the value of {self.inert_name} is not known without running PyTorch")

    def __enter__(self) -> None:
        pass

    def __exit__(self, *details: object) -> None:
        pass

    def __or__(self, other: object) -> Any:  # in type annotations
        return Any

    __ror__ = __or__

    def __mro_entries__(self, bases: object) -> tuple[type, ...]:
        return ()
