<?xml version="1.0" encoding="UTF-8"?>
<testsuite name="com.example.shop" tests="2" failures="1" errors="0" skipped="0" time="3.1" timestamp="2026-12-21T09:00:00">
  <testcase name="opensCheckout" classname="com.example.shop.CartActivityTest" time="2.1" />
  <testcase name="needsAnAddress" classname="com.example.shop.CheckoutScreenTest" time="1.0">
    <failure message="Failed to assert the following: (is not enabled)" type="java.lang.AssertionError">java.lang.AssertionError: Failed to assert the following: (is not enabled)
	at com.example.shop.CheckoutScreenTest.needsAnAddress(CheckoutScreenTest.kt:16)</failure>
  </testcase>
</testsuite>
