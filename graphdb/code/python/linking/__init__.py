"""All files together: from summaries to calls, references, imports and inheritance."""
