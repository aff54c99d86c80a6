"""Benchmarks. Each runs as `python -m tests.bench.NAME`; pytest collects none."""
