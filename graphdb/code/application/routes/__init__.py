"""Code that serves or calls an API, and what screens touch."""
