"""The application around the code: its API schemas, screens and requirements."""
