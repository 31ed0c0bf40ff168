"""The truth of an atlas: SQL rows, and the original bytes stored by content hash."""
