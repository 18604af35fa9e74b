"""Code that the benchmark drivers share."""
