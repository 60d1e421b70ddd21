"""The built-in procedures. Importing `catalog` and `algorithms` registers them."""
