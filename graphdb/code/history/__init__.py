"""What each run saw: syncs, the versions of files, their contents, and renames.

History has no relationships, and none of its nodes has a `_producer`. So a run's comparison of the
graph with the code never meets it, and neither does a walk along relationships.
"""
