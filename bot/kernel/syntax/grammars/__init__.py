"""What Evo knows of each language that it parses, one file for each."""
