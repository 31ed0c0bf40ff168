"""Data sets made from an atlas."""
