package com.example.shop

import android.content.Intent
import android.os.Bundle
import android.widget.ArrayAdapter
import android.widget.Button
import android.widget.ListView
import androidx.appcompat.app.AppCompatActivity
import androidx.lifecycle.lifecycleScope
import kotlinx.coroutines.launch

class CartActivity : AppCompatActivity() {
    private var items: List<CartItem> = emptyList()

    override fun onCreate(savedInstanceState: Bundle?) {
        super.onCreate(savedInstanceState)
        setContentView(R.layout.activity_cart)
        findViewById<Button>(R.id.check_out).setOnClickListener { checkOut() }
        lifecycleScope.launch {
            items = Network.api.cart()
            findViewById<ListView>(R.id.items).adapter =
                ArrayAdapter(this@CartActivity, android.R.layout.simple_list_item_1, items)
        }
    }

    private fun checkOut() {
        startActivity(Intent(this, CheckoutActivity::class.java))
    }
}
