"""GitHub's REST API: lists of repositories, and what it knows about each."""
