"""What a picture says. `VERSION` rises when the same file would be read differently."""

VERSION = 1
