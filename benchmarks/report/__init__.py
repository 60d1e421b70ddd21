"""The results for readers: Markdown `tables`, the `targets`, a `chart` and the docs `page`."""
