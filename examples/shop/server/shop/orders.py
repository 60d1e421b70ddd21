import sqlite3

from fastapi import APIRouter, HTTPException

from shop.auth import CustomerId
from shop.database import Database
from shop.models import NewOrder, Order
from shop.payments import payment_method
from shop.receipts import send_receipt

router = APIRouter(prefix="/orders", tags=["orders"])


@router.post("", status_code=201)
def place_order(new: NewOrder, customer: CustomerId, db: Database) -> Order:
    """Turn the customer's cart into an order, and take the payment."""
    items = db.execute(
        """SELECT c.product_id, c.quantity, p.price_cents
           FROM cart_items c JOIN products p ON p.id = c.product_id WHERE c.customer_id = ?""",
        [customer],
    ).fetchall()
    if not items:
        raise HTTPException(409, "The cart is empty")
    total = sum(item["quantity"] * item["price_cents"] for item in items)
    (order_id,) = db.execute(
        "INSERT INTO orders (customer_id, address, total_cents) VALUES (?, ?, ?) RETURNING id",
        [customer, new.address, total],
    ).fetchone()
    for item in items:
        add_line(db, order_id, item["product_id"], item["quantity"])
    reference = payment_method(new.payment).charge(total)
    db.execute("INSERT INTO payments (order_id, reference) VALUES (?, ?)", [order_id, reference])
    db.execute("DELETE FROM cart_items WHERE customer_id = ?", [customer])
    send_receipt(db, customer, order_id)
    return load_order(db, customer, order_id)


@router.get("")
def list_orders(customer: CustomerId, db: Database) -> list[Order]:
    rows = db.execute("SELECT * FROM orders WHERE customer_id = ? ORDER BY id DESC", [customer])
    return [Order(**row) for row in rows]


@router.post("/{order_id}/cancel")
def cancel_order(order_id: int, customer: CustomerId, db: Database) -> Order:
    """Cancel an order that has not been shipped."""
    if load_order(db, customer, order_id).status != "placed":
        raise HTTPException(409, "It is too late to cancel")
    # FIXME: the items don't go back into stock.
    db.execute("UPDATE orders SET status = 'cancelled' WHERE id = ?", [order_id])
    return load_order(db, customer, order_id)


def add_line(db: sqlite3.Connection, order_id: int, product_id: int, quantity: int) -> None:
    db.execute(
        "INSERT INTO order_lines (order_id, product_id, quantity) VALUES (?, ?, ?)",
        [order_id, product_id, quantity],
    )
    db.execute("UPDATE products SET stock = stock - ? WHERE id = ?", [quantity, product_id])


def load_order(db: sqlite3.Connection, customer: int, order_id: int) -> Order:
    row = db.execute(
        "SELECT * FROM orders WHERE id = ? AND customer_id = ?", [order_id, customer]
    ).fetchone()
    if row is None:
        raise HTTPException(404, "No such order")
    return Order(**row)
