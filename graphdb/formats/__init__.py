"""Reading other programs' files into a project."""
