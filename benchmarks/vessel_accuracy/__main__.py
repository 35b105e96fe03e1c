import click

from benchmarks.vessel_accuracy.angiograms import angiograms
from benchmarks.vessel_accuracy.invariance import invariance
from benchmarks.vessel_accuracy.proliferative import proliferative
from benchmarks.vessel_accuracy.swaps import swaps

if __name__ == "__main__":
    click.Group(commands=[angiograms, invariance, proliferative, swaps])()
