package com.example.shop

import android.os.Bundle
import android.view.View
import android.widget.ArrayAdapter
import android.widget.ListView
import androidx.core.os.bundleOf
import androidx.fragment.app.Fragment
import androidx.lifecycle.lifecycleScope
import androidx.navigation.fragment.findNavController
import kotlinx.coroutines.launch

class CatalogFragment : Fragment(R.layout.fragment_catalog) {
    private var products: List<Product> = emptyList()

    override fun onViewCreated(view: View, savedInstanceState: Bundle?) {
        val list = view.findViewById<ListView>(R.id.products)
        list.setOnItemClickListener { _, _, position, _ -> showProduct(products[position]) }
        viewLifecycleOwner.lifecycleScope.launch {
            products = Network.api.products()
            val names = products.map { it.name }
            list.adapter = ArrayAdapter(view.context, android.R.layout.simple_list_item_1, names)
        }
    }

    private fun showProduct(product: Product) {
        findNavController().navigate(R.id.show_product, bundleOf("productId" to product.id))
    }
}
