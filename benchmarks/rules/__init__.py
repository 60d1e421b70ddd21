"""What rules find and cost: `python -m benchmarks.rules`.

No peer has rules, so suggestions are set against common neighbours, learning against the import,
and an enforced commit against the same commit without the rule.
"""
