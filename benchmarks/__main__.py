from benchmarks.harness.runner import main

main(prog_name="scripts/benchmark")
