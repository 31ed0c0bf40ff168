"""Which components a change request will touch."""
