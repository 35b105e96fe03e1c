"""The figures in docs/vessel-analysis.md: `python -m benchmarks.vessel_accuracy --help`."""
