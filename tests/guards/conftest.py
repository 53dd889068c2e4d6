from front.fixtures import backend, start  # noqa: F401
