from fastapi import APIRouter, HTTPException

from shop.database import Database
from shop.models import Product

router = APIRouter(prefix="/products", tags=["catalog"])


@router.get("")
def list_products(db: Database) -> list[Product]:
    """The products that are in stock."""
    rows = db.execute("SELECT * FROM products WHERE stock > 0 ORDER BY name")
    return [Product(**row) for row in rows]


@router.get("/{product_id}")
def get_product(product_id: int, db: Database) -> Product:
    row = db.execute("SELECT * FROM products WHERE id = ?", [product_id]).fetchone()
    if row is None:
        raise HTTPException(404, "No such product")
    return Product(**row)
