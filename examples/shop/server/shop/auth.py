from typing import Annotated

from fastapi import Depends, HTTPException
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from shop.database import Database

Bearer = Annotated[HTTPAuthorizationCredentials, Depends(HTTPBearer())]


def current_customer(db: Database, bearer: Bearer) -> int:
    row = db.execute("SELECT id FROM customers WHERE token = ?", [bearer.credentials]).fetchone()
    if row is None:
        raise HTTPException(401, "Unknown token")
    return row["id"]


CustomerId = Annotated[int, Depends(current_customer)]
