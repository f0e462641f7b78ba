"""Individual risk models: fitting them, explaining them and assessing any ranking."""
