<?xml version="1.0" encoding="utf-8"?>
<navigation xmlns:android="http://schemas.android.com/apk/res/android"
    xmlns:app="http://schemas.android.com/apk/res-auto"
    android:id="@+id/main"
    app:startDestination="@id/catalog">

    <fragment
        android:id="@+id/catalog"
        android:name="com.example.shop.CatalogFragment">
        <action
            android:id="@+id/show_product"
            app:destination="@id/product" />
    </fragment>

    <fragment
        android:id="@+id/product"
        android:name="com.example.shop.ProductFragment">
        <argument
            android:name="productId"
            app:argType="integer" />
        <deepLink app:uri="https://shop.example.com/products/{productId}" />
    </fragment>
</navigation>
