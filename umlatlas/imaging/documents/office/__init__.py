"""DOCX and PPTX: zip archives of XML and media."""
