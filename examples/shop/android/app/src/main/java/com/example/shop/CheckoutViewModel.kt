package com.example.shop

import androidx.lifecycle.ViewModel
import androidx.lifecycle.viewModelScope
import kotlinx.coroutines.launch

class CheckoutViewModel(private val api: ShopApi = Network.api) : ViewModel() {
    fun placeOrder(address: String, onPlaced: () -> Unit) {
        viewModelScope.launch {
            api.placeOrder(NewOrder(address))
            onPlaced()
        }
    }
}
