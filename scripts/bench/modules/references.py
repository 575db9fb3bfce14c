"""What the public sources' kernels should compute."""

from typing import Any


def sgemm(_m: int, _n: int, _k: int, alpha: float, a: Any, b: Any, beta: float, c: Any) -> Any:
    return alpha * (a @ b) + beta * c


def layer_norm(_out: Any, _mean: Any, _rstd: Any, x: Any, weight: Any, bias: Any) -> Any:
    mean = x.mean(axis=1, keepdims=True, dtype="float64")
    rstd = (x.var(axis=1, keepdims=True, dtype="float64") + 1e-5) ** -0.5
    return (x - mean) * rstd * weight + bias, mean.ravel(), rstd.ravel()
