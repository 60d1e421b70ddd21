from benchmarks.code.cli import main

main(prog_name="python -m benchmarks.code")
