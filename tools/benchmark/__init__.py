"""The benchmark that `tools/benchmark.sh` runs. docs/benchmark.md gives its method."""
