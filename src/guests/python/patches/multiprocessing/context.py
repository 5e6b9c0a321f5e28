# There is no fork, so every process starts as a new interpreter.
_concrete_contexts = {"spawn": _concrete_contexts["spawn"]}
_default_context = DefaultContext(_concrete_contexts["spawn"])
