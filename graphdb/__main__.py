"""`python -m graphdb` is the `graphdb` command."""

from graphdb.cli import main

if __name__ == "__main__":
    main()
