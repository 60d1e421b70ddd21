package com.example.shop

import androidx.test.core.app.ActivityScenario
import androidx.test.espresso.Espresso.onView
import androidx.test.espresso.action.ViewActions.click
import androidx.test.espresso.intent.Intents.intended
import androidx.test.espresso.intent.matcher.IntentMatchers.hasComponent
import androidx.test.espresso.intent.rule.IntentsRule
import androidx.test.espresso.matcher.ViewMatchers.withId
import org.junit.Rule
import org.junit.Test

class CartActivityTest {
    @get:Rule
    val intents = IntentsRule()

    @Test
    fun opensCheckout() {
        ActivityScenario.launch(CartActivity::class.java)
        onView(withId(R.id.check_out)).perform(click())
        intended(hasComponent(CheckoutActivity::class.java.name))
    }
}
