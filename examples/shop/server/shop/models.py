from typing import Literal

from pydantic import BaseModel, Field


class Product(BaseModel):
    id: int
    name: str
    price_cents: int
    stock: int


class CartItem(BaseModel):
    product_id: int
    quantity: int = Field(default=1, ge=1, le=20)


class NewOrder(BaseModel):
    address: str = Field(min_length=5, max_length=200)
    payment: Literal["card", "invoice"] = "card"


class Order(BaseModel):
    id: int
    total_cents: int
    status: Literal["placed", "shipped", "cancelled"]
