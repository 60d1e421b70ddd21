"""The screens of Android clients, from Kotlin, Java and XML resources."""
