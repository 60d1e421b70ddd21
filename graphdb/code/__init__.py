"""Source code as instances: index a repository, and ask about it."""
