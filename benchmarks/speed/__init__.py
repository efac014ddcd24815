"""The speed table. Run it as `python -m benchmarks.speed`."""
