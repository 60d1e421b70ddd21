"""Rules at work: defined, checked, enforced, learned and applied. `ontology.rules` stores them."""
