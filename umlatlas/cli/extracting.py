"""extract"""


def extract() -> None:
    """Read class diagrams and iStar models out of pictures."""
