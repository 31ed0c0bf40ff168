"""Rendering by other programs: PlantUML, Graphviz and Mermaid."""
