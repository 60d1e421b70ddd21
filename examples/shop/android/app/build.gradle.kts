plugins {
    id("com.android.application")
    kotlin("android")
    kotlin("plugin.compose")
}

android {
    namespace = "com.example.shop"
    compileSdk = 35
    buildFeatures {
        compose = true
        viewBinding = true
    }
}
