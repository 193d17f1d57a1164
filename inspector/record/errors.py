class UnloggableError(Exception):
    """Why a call cannot be logged, in words that quote nothing from it."""
