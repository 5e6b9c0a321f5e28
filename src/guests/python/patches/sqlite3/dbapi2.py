__import__("_kernel").call("prepare_sqlite")
