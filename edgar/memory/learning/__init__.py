"""Finding facts in what a person typed: by rules, or by a model whose every claim is checked."""
