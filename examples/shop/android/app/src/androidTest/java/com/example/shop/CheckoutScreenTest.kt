package com.example.shop

import androidx.compose.ui.test.assertIsNotEnabled
import androidx.compose.ui.test.junit4.createComposeRule
import androidx.compose.ui.test.onNodeWithText
import org.junit.Rule
import org.junit.Test

class CheckoutScreenTest {
    @get:Rule
    val compose = createComposeRule()

    @Test
    fun needsAnAddress() {
        compose.setContent { CheckoutScreen(onPlaced = {}) }
        compose.onNodeWithText("Place order").assertIsNotEnabled()
    }
}
