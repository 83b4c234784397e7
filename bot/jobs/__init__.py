"""The jobs of the server: which events start them, and which driver or feature runs each."""
