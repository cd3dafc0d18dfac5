"""Intents and entities from a chat model, through any server that offers OpenAI's API."""
