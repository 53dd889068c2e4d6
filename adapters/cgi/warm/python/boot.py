"""Makes modules of the other files, which the gateway has sent as names and texts, and serves."""

import sys


def boot(files: "list[bytes]") -> None:
    has_folder = sys.path[:1] == [""]  # -I and -P leave it out.
    if has_folder:
        del sys.path[0]
    started_with = set(sys.modules)
    for index in range(0, len(files), 2):
        module = type(sys)(files[index].decode())
        exec(compile(files[index + 1], f"<foregate {module.__name__}>", "exec"), vars(module))
        sys.modules[module.__name__] = module
    module.main(started_with, has_folder)
