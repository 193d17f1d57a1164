"""See what each request of an AI agent did to the prompt cache."""

__version__ = "0.2.0"
