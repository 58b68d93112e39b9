"""The arithmetic of the bootstrap and of permutation tests, on many resamples at once."""
