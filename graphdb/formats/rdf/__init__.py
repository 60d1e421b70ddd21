"""RDFS and OWL ontologies with their individuals."""
