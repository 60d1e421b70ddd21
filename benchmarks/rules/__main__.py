from benchmarks.rules.cli import main

main(prog_name="python -m benchmarks.rules")
