<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="ShopTests.xctest" tests="1" failures="0">
  <testsuite name="ShopTests.CatalogViewControllerTests" tests="1" failures="0" timestamp="2026-12-23T09:10:00">
    <testcase classname="ShopTests.CatalogViewControllerTests" name="testStartsEmpty" time="0.012"/>
  </testsuite>
</testsuites>
