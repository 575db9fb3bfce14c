"""Takes the place of Triton's autotuning: a kernel runs with the first of its configs that fits."""

from collections.abc import Callable, Sequence
from typing import Any

from ...releases import autotuning
from ...releases.autotuning import Arguments


class FirstConfigs:
    """Nothing goes into the autotuner's caches, so a later run of the program tunes as usual."""

    def __init__(self) -> None:
        self.chosen: dict[tuple[Any, ...], Any] = {}  # autotuners with one config, by key

    def run(
        self, autotuner: Any, args: Sequence[Any], named: Arguments, run: Callable[[Any], Any]
    ) -> Any:
        if autotuning.cached_config(autotuner, args, named):
            return run(autotuner)
        arguments = autotuning.by_name(autotuning.jit_function(autotuner), args, named)
        key = (autotuner, *autotuning.tuning_key(autotuner, arguments).items())
        if key in self.chosen:
            autotuner.best_config = self.chosen[key].configs[0]
            return run(self.chosen[key])
        configs = autotuning.pruned(autotuner, args, named)
        for config in configs:
            single = autotuning.with_configs(autotuner, [config])
            autotuner.best_config = config
            try:
                result = run(single)
            except autotuning.misfits():
                if config is configs[-1]:
                    raise
            else:
                self.chosen[key] = single
                return result
        return run(autotuner)  # its pruning left no config, and Triton says so
