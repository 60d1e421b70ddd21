package com.example.shop

import retrofit2.Retrofit
import retrofit2.converter.gson.GsonConverterFactory
import retrofit2.http.Body
import retrofit2.http.GET
import retrofit2.http.POST
import retrofit2.http.Path

data class Product(val id: Int, val name: String)

data class CartItem(val product_id: Int, val quantity: Int)

data class NewOrder(val address: String)

data class Order(val id: Int, val status: String)

interface ShopApi {
    @GET("products")
    suspend fun products(): List<Product>

    @GET("products/{id}")
    suspend fun product(@Path("id") id: Int): Product

    @GET("cart")
    suspend fun cart(): List<CartItem>

    @POST("cart/items")
    suspend fun addToCart(@Body item: CartItem): CartItem

    @POST("orders")
    suspend fun placeOrder(@Body order: NewOrder): Order
}

object Network {
    val api: ShopApi = Retrofit.Builder()
        .baseUrl("https://shop.example.com/")
        .addConverterFactory(GsonConverterFactory.create())
        .build()
        .create(ShopApi::class.java)
}
