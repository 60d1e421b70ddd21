"""The screens of Android and iOS clients, their components and the ways between them."""
