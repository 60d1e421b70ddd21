<resources>
    <string name="app_name">Shop</string>
    <string name="add_to_cart">Add to cart</string>
    <string name="check_out">Check out</string>
    <string name="open_cart">Open the cart</string>
    <string name="product_photo">Photo of the product</string>
</resources>
