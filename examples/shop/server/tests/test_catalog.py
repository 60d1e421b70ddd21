def test_sold_out_products_are_hidden(client):
    assert [product["name"] for product in client.get("/products").json()] == ["Teapot"]
