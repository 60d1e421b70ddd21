"""What all tree-sitter languages share.

A language's `Walker` turns a syntax tree into a `Unit`, which is the same for every language.
The `Resolver` follows a unit's terms into other units, and `Program` remembers what each file
looked up, so that a change links again only the files that could see it.
"""
