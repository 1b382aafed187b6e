"""Adapters for other libraries. Each needs its extra, and `import unbraid` loads none."""
