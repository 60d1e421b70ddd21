package com.example.shop

import android.content.Intent
import android.os.Bundle
import android.view.View
import androidx.fragment.app.Fragment
import androidx.lifecycle.lifecycleScope
import com.example.shop.databinding.FragmentProductBinding
import kotlinx.coroutines.launch

class ProductFragment : Fragment(R.layout.fragment_product) {
    private var productId = 0

    override fun onViewCreated(view: View, savedInstanceState: Bundle?) {
        productId = requireArguments().getInt("productId")
        val binding = FragmentProductBinding.bind(view)
        binding.addToCart.setOnClickListener { addToCart() }
        viewLifecycleOwner.lifecycleScope.launch {
            binding.title.text = Network.api.product(productId).name
        }
    }

    private fun addToCart() {
        viewLifecycleOwner.lifecycleScope.launch {
            Network.api.addToCart(CartItem(productId, 1))
            startActivity(Intent(requireContext(), CartActivity::class.java))
        }
    }
}
