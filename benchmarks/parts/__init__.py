"""The parts of a run. Each has a `measure`, which takes the bench and adds to its results."""
