from front.fixtures import backend, front, shared_probes, site, start  # noqa: F401
