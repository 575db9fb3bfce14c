from .codecache import code_hash


class CompiledFxGraph:
    def __init__(self, source_code, call):
        self.source_code, self.cache_key, self.call = source_code, code_hash(source_code), call

    def __call__(self, inputs):
        return self.call(inputs)
