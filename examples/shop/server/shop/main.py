from fastapi import FastAPI

from shop import cart, catalog, orders

app = FastAPI(title="Shop", version="1.0.0")
app.include_router(catalog.router)
app.include_router(cart.router)
app.include_router(orders.router)
