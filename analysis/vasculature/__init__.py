"""The shape of the vessel tree: Jelinek's features, new vessels, angiograms and alignment."""
