"""The names in an atlas's folder."""

CATALOG = "catalog.sqlite"
INDEX = "index.sqlite"
NEW_INDEX = "index.new"
FILES = "files"
LOCKS = "locks"
SCRATCH = "scratch"
COPIES = "thumbnails"
