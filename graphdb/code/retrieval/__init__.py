"""Finding the code that bears on a text: search, embeddings and context."""
