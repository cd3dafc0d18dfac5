"""The scores as `rasa test nlu` counts them: fallbacks undone, entities per token, values not compared."""
