import pytest


@pytest.fixture
def order(client):
    client.post("/cart/items", json={"product_id": 1, "quantity": 2})
    return client.post("/orders", json={"address": "1 High Street", "payment": "invoice"}).json()


def test_an_empty_cart_is_refused(client):
    assert client.post("/orders", json={"address": "1 High Street"}).status_code == 409


def test_cancelling_restocks(client, order):
    client.post(f"/orders/{order['id']}/cancel")
    assert client.get("/products/1").json()["stock"] == 5
