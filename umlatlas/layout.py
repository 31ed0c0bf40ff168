"""The names in an atlas's folder."""

CATALOG = "catalog.sqlite"
INDEX = "index.sqlite"
FILES = "files"
LOCKS = "locks"
SCRATCH = "scratch"
COPIES = "thumbnails"
