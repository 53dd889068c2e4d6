"""The benchmark harness. What it measures is declared in `rows`, and whom in `servers`."""
