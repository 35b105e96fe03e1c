"""Fit the classical engine's weights, with scikit-learn, from the `train` split of folders."""
