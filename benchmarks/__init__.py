"""Each module here is one topic, with a function `run(bench)`. `scripts/benchmark` runs them."""
