<?xml version="1.0" encoding="UTF-8"?>
<testsuite name="com.example.shop" tests="2" failures="2" errors="0" skipped="0" time="3.2" timestamp="2026-12-22T09:00:00">
  <testcase name="opensCheckout" classname="com.example.shop.CartActivityTest" time="2.2">
    <failure message="Wanted to match 1 intents. Actually matched 0 intents." type="junit.framework.AssertionFailedError">junit.framework.AssertionFailedError: Wanted to match 1 intents. Actually matched 0 intents.
	at com.example.shop.CartActivityTest.opensCheckout(CartActivityTest.kt:21)</failure>
  </testcase>
  <testcase name="needsAnAddress" classname="com.example.shop.CheckoutScreenTest" time="1.0">
    <failure message="Failed to assert the following: (is not enabled)" type="java.lang.AssertionError">java.lang.AssertionError: Failed to assert the following: (is not enabled)
	at com.example.shop.CheckoutScreenTest.needsAnAddress(CheckoutScreenTest.kt:16)</failure>
  </testcase>
</testsuite>
