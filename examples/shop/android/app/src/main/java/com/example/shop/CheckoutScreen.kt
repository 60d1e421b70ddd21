package com.example.shop

import androidx.compose.foundation.layout.Column
import androidx.compose.material3.Button
import androidx.compose.material3.Text
import androidx.compose.material3.TextField
import androidx.compose.runtime.*
import androidx.compose.ui.Modifier
import androidx.compose.ui.semantics.contentDescription
import androidx.compose.ui.semantics.semantics
import androidx.lifecycle.viewmodel.compose.viewModel

@Composable
fun CheckoutScreen(onPlaced: () -> Unit, model: CheckoutViewModel = viewModel()) {
    var address by remember { mutableStateOf("") }
    Column {
        TextField(
            value = address,
            onValueChange = { address = it },
            modifier = Modifier.semantics { contentDescription = "Delivery address" },
        )
        Button(onClick = { model.placeOrder(address, onPlaced) }) {
            Text("Place order")
        }
    }
}

@Composable
fun ConfirmationScreen() {
    Text("Thank you!")
}
