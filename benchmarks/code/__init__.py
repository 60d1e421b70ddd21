"""Indexing a repository beside graphify, changing one file, and asking about the graph.

python -m benchmarks.code DIRECTORY --graphify PATH
"""
