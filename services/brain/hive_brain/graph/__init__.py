"""The knowledge graph: links between notes, and nodes and edges of their own."""
