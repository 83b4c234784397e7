"""Genes that are written in YAML: by a repository, by a model, or shipped with Evo."""
