"""Turns a grid's function into arithmetic on the kernel's constexprs, by calling it on symbols."""

from collections.abc import Callable
from typing import Any

# A number, a constexpr's name, or an operator with its operands.
Formula = int | str | list[Any]


def _formula_of(value: Any) -> Formula:
    if isinstance(value, _Symbol):
        return value.formula
    if isinstance(value, int):
        return int(value)
    raise TypeError(f"a {type(value).__name__} is not a whole number")


def _operator(name: str, is_reflected: bool = False) -> Callable[[Any, Any], "_Symbol"]:
    def apply(symbol: Any, other: Any) -> "_Symbol":
        operands = [other, symbol] if is_reflected else [symbol, other]
        return _Symbol([name, *map(_formula_of, operands)])

    return apply


class _Symbol:
    """It cannot be compared or tested, so a function that branches on it fails."""

    def __init__(self, formula: Formula) -> None:
        self.formula = formula

    __add__, __radd__ = _operator("+"), _operator("+", True)
    __sub__, __rsub__ = _operator("-"), _operator("-", True)
    __mul__, __rmul__ = _operator("*"), _operator("*", True)
    __floordiv__, __rfloordiv__ = _operator("//"), _operator("//", True)

    def __neg__(self) -> "_Symbol":
        return _Symbol(["-", 0, self.formula])

    def __rtruediv__(self, other: Any) -> "_Quotient":
        return _Quotient(other, self)

    def __eq__(self, other: object) -> bool:
        raise TypeError("a symbol has no value")

    def __bool__(self) -> bool:
        raise TypeError("a symbol has no value")


class _Quotient:
    """For `math.ceil(n / BLOCK)`."""

    def __init__(self, dividend: Any, divisor: _Symbol) -> None:
        self.dividend = dividend
        self.divisor = divisor

    def __ceil__(self) -> Any:
        return -(-self.dividend // self.divisor)


def of_grid(grid: Any, arguments: dict[str, Any], constexprs: list[str]) -> list[Formula] | None:
    """None if the function does more than arithmetic with them."""
    symbols = {name: _Symbol(name) for name in constexprs if type(arguments[name]) is int}
    try:
        sizes = list(map(_formula_of, grid(arguments | symbols) if callable(grid) else grid))
    except Exception:
        return None
    return [*sizes, 1, 1][:3]
