"""The objects that programs use, and the transactions and locks behind them."""
