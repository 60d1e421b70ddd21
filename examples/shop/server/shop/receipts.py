import logging
import sqlite3

log = logging.getLogger(__name__)


def send_receipt(db: sqlite3.Connection, customer: int, order_id: int) -> None:
    from shop.orders import load_order  # orders imports this module.

    order = load_order(db, customer, order_id)
    log.info("Receipt for order %d: %d cents", order.id, order.total_cents)
