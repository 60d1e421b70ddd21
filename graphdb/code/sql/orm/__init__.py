"""Django and SQLAlchemy: from the sketches of Python files to tables and their use."""
