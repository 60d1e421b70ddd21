"""How often a model's queries answer the question."""
