<?xml version="1.0" encoding="utf-8"?><testsuites name="pytest tests"><testsuite name="pytest" errors="0" failures="2" skipped="0" tests="6" time="0.339" timestamp="2026-12-26T10:37:28.570015+00:00"><testcase classname="tests.test_catalog" name="test_sold_out_products_are_hidden" time="0.044" /><testcase classname="tests.test_orders" name="test_an_empty_cart_is_refused" time="0.029" /><testcase classname="tests.test_orders" name="test_cancelling_restocks" time="0.157"><failure message="assert 3 == 5">tests/test_orders.py:16: in test_cancelling_restocks
    assert client.get("/products/1").json()["stock"] == 5
E   assert 3 == 5</failure></testcase><testcase classname="tests.test_payments.TestCharge" name="test_card" time="0.000"><failure message="TimeoutError: the card provider did not answer">tests/test_payments.py:8: in test_card
    assert Card().charge(2400).startswith("card-")
           ^^^^^^^^^^^^^^^^^^^
shop/payments.py:16: in charge
    raise TimeoutError("the card provider did not answer")
E   TimeoutError: the card provider did not answer</failure></testcase><testcase classname="tests.test_payments.TestCharge" name="test_invoice[1]" time="0.001" /><testcase classname="tests.test_payments.TestCharge" name="test_invoice[2400]" time="0.001" /></testsuite></testsuites>