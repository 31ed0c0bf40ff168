"""From bytes to pixels, and from pixels to the evidence that two files are one picture."""
