"""API schemas: the endpoints and data models that OpenAPI and `.proto` files declare."""
