"""RapidOCR's two networks, run in a way that suits diagrams: much blank page, and short labels of one size."""
