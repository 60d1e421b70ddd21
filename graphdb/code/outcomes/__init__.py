"""Test history: reports of test runs, what the tests exercise, and the scores that follow."""
