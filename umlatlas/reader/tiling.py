"""A page in tiles, which keep a network's memory small."""


def tile_starts(side: int, longest: int, stride: int) -> range:
    """Along one side: as few tiles as will do, of equal length, each starting at a multiple of `stride`."""
    tiles = -(-side // longest)
    return range(0, side, -(-side // (tiles * stride)) * stride)
