"""The pictures inside PDF, DOCX and PPTX files."""
