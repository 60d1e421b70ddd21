from fastapi import APIRouter

from shop.auth import CustomerId
from shop.database import Database
from shop.models import CartItem

router = APIRouter(prefix="/cart", tags=["cart"])


@router.get("")
def get_cart(customer: CustomerId, db: Database) -> list[CartItem]:
    rows = db.execute(
        "SELECT product_id, quantity FROM cart_items WHERE customer_id = ?", [customer]
    )
    return [CartItem(**row) for row in rows]


@router.post("/items", status_code=201)
def add_to_cart(item: CartItem, customer: CustomerId, db: Database) -> CartItem:
    db.execute(
        "INSERT INTO cart_items (customer_id, product_id, quantity) VALUES (?, ?, ?)",
        [customer, item.product_id, item.quantity],
    )
    return item
