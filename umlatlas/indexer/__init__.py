"""Search over kept diagrams. The index is derived from the catalog and can be rebuilt at any time."""
