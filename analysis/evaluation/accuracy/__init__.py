"""Score an engine against labelled folders: `sightline evaluate`."""
